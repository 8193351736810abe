// Variables change places or go, and an awaiter becomes one of another class.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

Task<string>[] tasks = [Scripts.OtherAwaiter(), Scripts.Reordered(), Scripts.Fewer("a")];
IEnumerator<string> nested = Scripts.Nested(), later = Scripts.LoopAddedBefore();
nested.MoveNext();
later.MoveNext();
Test.Patch(args[0]);
Test.Expect("True", () => Test.Report.ToString().Contains("Scripts.OtherAwaiter: it awaits something of another type"));
Clock.Tick();
Test.Expect("old|new 1 2|new 1", () => string.Join("|", Array.ConvertAll(tasks, task => task.Result)));
Test.Expect("new 1", () => { Task<string> fresh = Scripts.Fewer("a"); Clock.Tick(); return fresh.Result; });
Test.Expect("new 1|new 2", () => string.Join("|", Rest(later)));
// A debug build has the variables to go on in the new body. In neither may a row become a column.
Test.Expect("True", () => Rest(nested).TrueForAll(cell => cell is "1 20" or "2 10" or "2 20"));

static List<string> Rest(IEnumerator<string> items)
{
    var rest = new List<string>();
    while (items.MoveNext()) rest.Add(items.Current);
    return rest;
}

class Clock : INotifyCompletion
{
    static Action waiting;

    public static void Tick()
    {
        (Action due, waiting) = (waiting, null);
        due();
    }

    public bool IsCompleted => false;
    public void GetResult() { }
    public void OnCompleted(Action next) => waiting += next;
}

sealed class Frames : Clock { public Frames GetAwaiter() => this; }
sealed class Seconds : Clock { public Seconds GetAwaiter() => this; }

static class Scripts
{
#if V2
    public static async Task<string> OtherAwaiter() { await new Seconds(); return "new"; }
    public static async Task<string> Reordered() { int y = 2, x = 1; await new Frames(); return $"new {x} {y}"; }
    public static async Task<string> Fewer(string name) { int x = 1; await new Frames(); return $"new {x}"; }

    public static IEnumerator<string> Nested()
    {
        foreach (int column in new List<int> { 10, 20 })
            foreach (int row in new List<int> { 1, 2 })
                yield return $"{row} {column}";
    }

    public static IEnumerator<string> LoopAddedBefore()
    {
        for (int i = 5; i < 7; i++) GC.KeepAlive(i);
        for (int i = 0; i < 3; i++) yield return "new " + i;
    }
#else
    public static async Task<string> OtherAwaiter() { await new Frames(); return "old"; }
    public static async Task<string> Reordered() { int x = 1, y = 2; await new Frames(); return $"old {x} {y}"; }
    public static async Task<string> Fewer(string name) { string y = name + name; int x = 1; await new Frames(); return $"old {x} {y}"; }

    public static IEnumerator<string> Nested()
    {
        foreach (int row in new List<int> { 1, 2 })
            foreach (int column in new List<int> { 10, 20 })
                yield return $"{row} {column}";
    }

    public static IEnumerator<string> LoopAddedBefore()
    {
        for (int i = 0; i < 3; i++) yield return "old " + i;
    }
#endif
}
