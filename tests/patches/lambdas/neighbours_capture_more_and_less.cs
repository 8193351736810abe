// A delegate follows its lambda wherever the compiler puts that, if its closure has what the new body reads.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Graft;

var unit = new Unit();
Dictionary<string, Func<string>> Wire() => unit.Wire(1, 2);
string Run(Dictionary<string, Func<string>> all) => string.Join(" | ", all.Values.Select(handler => handler()));

var first = Wire();
Test.Expect("a 9 | a 1 | a 2 | a 1 | a 11 | a 1 | a 5 1 | a | a 7 | a 1", () => Run(first));
Test.Patch(args[0]);
Test.ExpectReported(PatchOutcome.RunsOldCode, "a lambda in Unit.Greedy", "a lambda in Unit.Async");
var second = Wire();
Test.Expect("b 8 | b 2 | b 2 | b 1 | b 12 | b 1 | b 5 1 | b | b 7 | a 1", () => Run(first));
Test.Expect("b 7 | b 1 | b 2 | b 1 | b 11 | b 1 | b 5 1 | b | b 7 | b 3", () => Run(second));
Test.Patch(args[1]);
Test.Expect("c 6 | c 3 | c 2 | c 1 | c 13 | c 1 | c 5 1 | c | c 7 | a 1", () => Run(first));
Test.Expect("c 5 | c 2 | c 2 | c 1 | c 12 | c 1 | c 5 1 | c | c 7 | c 3", () => Run(second));
Test.Patch(typeof(Unit).Assembly.Location);
Test.Expect("a 4 | a 4 | a 2 | a 1 | a 14 | a 1 | a 5 1 | a | a 7 | a 1", () => Run(first));
Test.Expect("a 3 | a 3 | a 2 | a 1 | a 13 | a 1 | a 5 1 | c | a 7 | a 1", () => Run(second));
Test.Patch(args[1]);
Test.Expect("c 2 | c 5 | c 2 | c 1 | c 15 | c 1 | c 5 1 | c | c 7 | a 1", () => Run(first));
Test.Expect("c 1 | c 4 | c 2 | c 1 | c 14 | c 1 | c 5 1 | c | c 7 | c 3", () => Run(second));

sealed class Unit
{
#if V3
    const string Build = "c";
#elif V2
    const string Build = "b";
#else
    const string Build = "a";
#endif
    int health = 10;
    Func<int> other;

    public Dictionary<string, Func<string>> Wire(int a, int b) => new()
    {
        ["this"] = OnlyThis(a),
        ["counter"] = Counter(b),
        ["nested"] = Nested(a, b),
        ["async"] = Async(a, b),
        ["scopes"] = Scopes(a, b),
        ["generic"] = Generic(a, b),
        ["inner"] = Inner(a, b),
        ["nothing"] = Nothing(a),
        ["local"] = Local(7, b),
        ["greedy"] = Greedy(a, b),
    };

    Func<string> OnlyThis(int a)
    {
#if V2
        other = () => a + health;
#endif
        return () => $"{Build} {--health}";
    }

    Func<string> Counter(int b)
    {
        int count = 0;
#if V2
        other = () => b + count;
#endif
        return () =>
        {
            try
            {
                count += count < 100 ? 1 : 2;
            }
            catch (OverflowException) when (count > 0)
            {
            }
            return $"{Build} {count}";
        };
    }

    Func<string> Nested(int a, int b)
    {
#if V2
        other = () => b;
#endif
        return () => $"{Build} {Enumerable.Range(1, 3).Count(x => x > a)}";
    }

    Func<string> Async(int a, int b)
    {
#if V2
        other = () => b;
#endif
        Func<Task<string>> work = async () =>
        {
            await Task.Yield();
            return $"{Build} {a}";
        };
        return () => work().Result;
    }

    Func<string> Scopes(int a, int b)
    {
#if V2
        other = () => b;
#endif
        for (int i = 10; ; i++)
        {
            int copy = i;
            return () => $"{Build} {copy + a++}";
        }
    }

    Func<string> Generic<T>(T a, int b)
    {
#if V2
        other = () => b;
#endif
        return () => $"{Build} {a}";
    }

    Func<string> Inner(int a, int b)
    {
#if V2
        other = () => b;
#endif
        return () =>
        {
            int own = 5;
            Func<string> show = () => $"{Build} {own} {a}";
            return show();
        };
    }

    static Func<string> Nothing(int a)
    {
#if V2
        return () => Build;
#else
        return () => a > 0 ? Build : "";
#endif
    }

    Func<string> Local(int a, int b)
    {
#if V2
        other = () => b;
#endif
        string Show() => $"{Build} {a}";
        return Show;
    }

    static Func<string> Greedy(int a, int b)
    {
#if V2
        return () => $"{Build} {a + b}";
#else
        return () => $"{Build} {a}";
#endif
    }
}
