// Iterators and async methods are suspended while their bodies are edited.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Graft;

TaskCompletionSource gate = new(), own = new(), later = new();
IEnumerator<string>[] all = [Scripts.Edited(5), Scripts.Guarded(), Scripts.Generic('g'), Scripts.ReadsLater(), Scripts.GainsTemporary(), Scripts.RenamesLocal(),
                             Scripts.Swapped(), Scripts.SwappedStretches(), Scripts.GainsYield(), Scripts.GainsVariable()];
IEnumerable<string> unstarted = Scripts.Unstarted(4);
IAsyncEnumerator<string> stream = Scripts.Stream(gate.Task);
ValueTask<bool> item = stream.MoveNextAsync();
Task<string>[] tasks = [Scripts.Waits(own.Task, later.Task), Scripts.Lambda(8)(gate.Task), Scripts.SwappedAwaits(gate.Task, later.Task)];
string Step() => string.Join("|", all.Select(one => one.MoveNext() ? one.Current : "end"));

Step();
Test.Patch(args[0]);
Test.ExpectReported(PatchOutcome.RunsOldCode, "Scripts.Swapped", "Scripts.SwappedStretches", "Scripts.GainsYield", "Scripts.GainsVariable", "Scripts.SwappedAwaits");
Test.Expect("b 6|b y|b g|b 12|b 1!|a 1|look|a 11|a 2|a", Step);
Test.Expect("b 4", unstarted.First);
gate.SetResult();
own.SetResult();
Test.Expect("True b stream b 8", () => $"{item.AsTask().Result} {stream.Current} {tasks[1].Result}");
Test.Patch(args[1]);
later.SetResult();
Test.Expect("bc|b 8|a 1 2", () => string.Join("|", tasks.Select(task => task.Result)));
all[1].Dispose();
Test.Expect("c", () => Scripts.Closed);
Test.Expect("c 7|end|c g|end|c 2!|c 2|end|end|end|end", Step);
Test.Patch(typeof(Scripts).Assembly.Location);
Test.Expect("a 8|end|a g|end|a 3|c 3|end|end|end|end", Step);

static class Scripts
{
#if V3
    const string Build = "c";
#elif V2
    const string Build = "b";
#else
    const string Build = "a";
#endif
    public static string Closed;
    static int log;

    public static IEnumerator<string> Edited(int from)
    {
        while (true)
            yield return $"{Build} {from++}";
    }

    public static IEnumerator<string> Guarded()
    {
        try
        {
            foreach (string name in new List<string> { "x", "y", "z" })
                yield return $"{Build} {name}";
        }
        finally
        {
            Closed = Build;
        }
    }

    public static IEnumerator<string> Generic<T>(T value)
    {
        while (true)
            yield return $"{Build} {value}";
    }

    public static IEnumerable<string> Unstarted(int value)
    {
        yield return $"{Build} {value}";
    }

    public static IEnumerator<string> ReadsLater()
    {
        int total = Environment.ProcessorCount > 0 ? 12 : 0;
        if (total < 0) yield return "never";
        yield return "" + total;
#if V2
        yield return $"{Build} {total}";
#else
        yield return Build;
#endif
    }

    public static IEnumerator<string> GainsTemporary()
    {
        for (int i = 0; ; i++)
        {
#if V2
            string text = $"{Build} {i}";
            if (int.TryParse("1", out int least) && text.Length > least) text += "!";
            yield return text;
#else
            yield return $"{Build} {i}";
#endif
        }
    }

    public static IEnumerator<string> RenamesLocal()
    {
#if V3
        for (int spot = 0; ; spot++) yield return "c " + spot;
#elif V2
        for (int spot = 0; ; spot++) yield return "a " + spot;
#else
        for (int post = 0; ; post++) yield return "a " + post;
#endif
    }

    public static IEnumerator<string> Swapped()
    {
#if V2
        yield return "look";
        yield return "walk";
#else
        yield return "walk";
        yield return "look";
#endif
    }

    static void Aim() => log += 1;
    static void Fire() => log += 10;

    public static IEnumerator<string> SwappedStretches()
    {
#if V2
        Fire();
        yield return $"{Build} {log}";
        Aim();
        yield return $"{Build} {log}";
#else
        Aim();
        yield return $"{Build} {log}";
        Fire();
        yield return $"{Build} {log}";
#endif
    }

    public static IEnumerator<string> GainsYield()
    {
#if V2
        yield return Build + " 0";
#endif
        yield return Build + " 1";
        yield return Build + " 2";
    }

    public static IEnumerator<string> GainsVariable()
    {
#if V2
        string bonus = Environment.NewLine;
        yield return Build;
        yield return Build + bonus;
#else
        yield return Build;
        yield return Build;
#endif
    }

    public static async Task<string> Waits(Task first, Task second)
    {
        await first;
        string seen = Build;
        await second;
        return seen + Build;
    }

    public static Func<Task, Task<string>> Lambda(int captured) => async gate =>
    {
        await gate;
        return $"{Build} {captured}";
    };

    static async Task<int> After(Task gate, int value)
    {
        await gate;
        return value;
    }

    public static async Task<string> SwappedAwaits(Task first, Task second)
    {
#if V2
        int two = await After(second, 2), one = await After(first, 1);
#else
        int one = await After(first, 1), two = await After(second, 2);
#endif
        return $"{Build} {one} {two}";
    }

    public static async IAsyncEnumerator<string> Stream(Task gate)
    {
        await gate;
        yield return Build + " stream";
    }
}
