// Code that reads another variable of the same type must not be given the old one's value.
using System;
using System.Threading.Tasks;
using Graft;

var gate = new TaskCompletionSource();
Func<int> pick = Code.Pick(1, 2), renamed = Code.Renamed(3);
Task<int> waiting = Code.Wait(gate.Task, 1, 2);
Test.Patch(args[0]);
Test.Expect("True", () => Test.Report.ToString().Contains("a lambda in Code.Pick: the new body needs more"));
Test.Patch(args[1]);
gate.SetResult();
Test.Expect("1 30", () => $"{pick()} {renamed()}");
// An optimized build keeps only the parameters that it uses.
Test.Expect("True", () => waiting.Result is 1 or 20);

static class Code
{
#if V3
    public static Func<int> Pick(int first, int second) => () => second * 10;
    public static Func<int> Renamed(int amount) => () => amount * 10;
    public static async Task<int> Wait(Task gate, int first, int second) { await gate; return second * 10; }
#elif V2
    public static Func<int> Pick(int first, int second) => () => second;
    public static Func<int> Renamed(int amount) => () => amount;
    public static async Task<int> Wait(Task gate, int first, int second) { await gate; return second; }
#else
    public static Func<int> Pick(int first, int second) => () => first;
    public static Func<int> Renamed(int count) => () => count;
    public static async Task<int> Wait(Task gate, int first, int second) { await gate; return first; }
#endif
}
