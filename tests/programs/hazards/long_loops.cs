// Loops long enough to move to other code in mid-run, in the places where that is hardest.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

struct Wide { public long A, B, C, D, E; public string Name; }
[InlineArray(700)] struct Huge { long element; }
ref struct Cursor(ref int place) { public ref int Place = ref place; }
class Scope(List<string> log, string name) : IDisposable { public void Dispose() => log.Add(name); }

struct Walker
{
    public long Steps;
    public long Walk(byte stride) { for (int i = 0; i < Program.Rounds; i++) Steps += stride++; return Steps; }
}

static class Late { public static readonly int Value = Environment.ProcessorCount > 0 ? 17 : 0; }
static class Table { public static readonly long Sum; static Table() { for (int i = 0; i < Program.Rounds; i++) Sum += Read() & 3 | 1; } static long Read() => Sum; }

static unsafe class Frames
{
    const int Rounds = Program.Rounds;
    static int* kept;

    public static long HeldAddresses(int argument)
    {
        int local = 1, viaCursor = 2, viaStatic = 3;
        byte small = 4;
        Wide wide = new() { Name = "w" };
        ref int a = ref argument;
        ref long d = ref wide.D;
        var span = new Span<int>(ref local);
        var cursor = new Cursor(ref viaCursor);
        sbyte* signed = (sbyte*)&small;
        kept = &viaStatic;
        long sum = 0;
        for (int i = 0; i < Rounds; i++) { a++; d += 2; span[0] ^= i; cursor.Place--; --*signed; *kept += 3; sum += argument + wide.D + local + viaCursor + small + viaStatic; }
        for (int i = 0; i < Rounds; i++) { argument--; wide.D++; local++; sum += a + d + span[0]; }
        return sum + wide.Name.Length;
    }

    public static long TakenBetweenLoops()
    {
        long x = 0, y = 0;
        ref long r = ref y;
        for (int i = 0; i < Rounds; i++) x += i + r;
        r = ref x;
        for (int i = 0; i < Rounds; i++) { r++; y += x; }
        r = ref y;
        for (int i = 0; i < Rounds; i++) { r--; x ^= y; }
        return x + y;
    }

    public static long NamedOnlyBefore()
    {
        long total = 5;
        object text = "abc";
        ref long sum = ref total;
        ref object held = ref text;
        for (int i = 0; i < Rounds; i++) { sum += ((string)held).Length; if (i == Rounds - 99) GC.Collect(); }
        return sum;
    }

    public static long StackBefore() { Span<int> s = stackalloc int[8]; for (int i = 0; i < Rounds; i++) s[i & 7] += i; return s[3] + Deep(5); }
    public static long StackAfter() { long n = 0; for (int i = 0; i < Rounds; i++) n += i; int* p = stackalloc int[4]; for (int i = 0; i < Rounds; i++) p[i & 3]++; return n + p[1]; }
    static int Deep(int n) { Span<int> s = stackalloc int[n + 1]; s.Fill(n); return (n > 0 ? Deep(n - 1) : 0) + s[0]; }

    public static long Pinned()
    {
        long sum = 0;
        fixed (byte* p = new byte[64])
            for (int i = 0; i < Rounds; i++) { sum += p[i & 63]++; if (i == Rounds - 99) GC.Collect(); }
        return sum;
    }

    public static Wide LargeFrame(Wide wide, float scale)
    {
        Huge huge = default;
        for (int i = 0; i < Rounds; i++) huge[i % 700] += i;
        for (int i = 0; i < Rounds; i++) wide.E += (long)(huge[i % 700] * scale);
        return wide;
    }
}

static class Program
{
    public const int Rounds = 30000;

    static string InTry()
    {
        List<string> log = [];
        int i = 0, seen = 0;
        try
        {
            using var outer = new Scope(log, "outer");
            lock (log)
                try { for (; ; i++) seen += 10 / (Rounds - i); }
                finally { log.Add($"finally at {i}"); }
        }
        catch (DivideByZeroException) when ((seen += i) > 0) { log.Add($"caught {seen}"); }
        return string.Join(", ", log) + " " + System.Threading.Monitor.IsEntered(log);
    }

    static long InHandlers()
    {
        long sum = 0;
        try
        {
            try { throw new InvalidOperationException("first"); }
            catch (Exception error) { for (int i = 0; i < Rounds; i++) sum += error.Message.Length; throw; }
            finally { for (int i = 0; i < Rounds; i++) sum += i; }
        }
        catch (InvalidOperationException) { sum++; }
        for (int i = 0; i < Rounds; i++) sum ^= i;
        return sum;
    }

    static long AroundTry()
    {
        long sum = 0;
        for (int i = 0; ; i++)
        {
            try
            {
                for (int j = 0; j < 3; j++) { if (i == Rounds) return sum; if (i % 5000 == 4999) throw new FormatException(); if ((i + j) % 7 == 0) goto next; sum += j; }
            }
            catch (FormatException) { sum *= 3; continue; }
            finally { sum++; }
            sum += 2;
        next:;
        }
    }

    static long SecondLoopInAnotherTry()
    {
        long sum = 0;
        try
        {
            try { for (int i = 0; i < Rounds; i++) sum += i; }
            finally { sum *= 2; }
            try { for (int i = Rounds; ; i--) sum += Rounds / i; }
            finally { sum *= 3; }
        }
        catch (DivideByZeroException) { return sum; }
    }

    static long Irreducible(bool middle)
    {
        long a = 1, b = 2;
        int n = 0;
        if (middle) goto second;
    first:
        a += b;
        if (n % 3 == 0) goto third;
    second:
        b ^= a;
    third:
        if (++n < Rounds) { if ((n & 1) == 0) goto first; goto second; }
        return a + b;
    }

    static long LateStatic() { long sum = 0; for (int i = 0; i < Rounds; i++) sum += i > Rounds - 9 ? Late.Value : 1; return sum; }
    static long Recursive(int depth) { long sum = 0; for (int i = 0; i < Rounds / 8; i++) sum += i == 1000 && depth > 0 ? Recursive(depth - 1) : depth; return sum; }
    static string Generic<T>(T a, T b) { for (int i = 0; i <= Rounds; i++) (a, b) = (b, a); return $"{typeof(T).Name} {a}"; }
    [MethodImpl(MethodImplOptions.Synchronized)]
    static long Synchronized() { long sum = 0; for (int i = 0; i < Rounds; i++) sum += i; return sum; }
    static IEnumerable<long> Iterator() { long sum = 0; try { for (int i = 0; i < Rounds; i++) { sum += i; if (i % 9999 == 0) yield return sum; } } finally { Console.WriteLine("disposed"); } }
    static async Task<long> Awaiting() { long sum = 0; for (int i = 0; i < Rounds; i++) { sum += i; if (i % 9999 == 0) await Task.Yield(); } return sum; }

    static object Next(ref int left) => left-- > 0 ? "item" : null;

    static int TestedAgain()
    {
        int count = 0, left = Rounds;
        for (object item; (item = Next(ref left)) != null;) { if (item != null) count++; if (count == 1) GC.Collect(); }
        return count;
    }

    static long ChangingReceiver()
    {
        IComparable<int>[] things = [1, 2];
        Func<int, int> step = x => x + 1;
        long sum = 0;
        for (int i = 0; i < Rounds; i++) { sum += things[i & 1].CompareTo(2) + step(i); if (i == Rounds - 50) { things[0] = new Always(); step += x => -x; } }
        return sum;
    }

    class Always : IComparable<int> { public int CompareTo(int other) => 1000; }

    static void Main()
    {
        for (int round = 0; round < 2; round++)
        {
            Console.WriteLine($"{Frames.HeldAddresses(5)} {Frames.TakenBetweenLoops()} {Frames.StackBefore()} {Frames.StackAfter()} {Frames.Pinned()} {Frames.LargeFrame(new() { E = 1 }, 0.5f).E}");
            Console.WriteLine($"{InTry()} {InHandlers()} {AroundTry()} {SecondLoopInAnotherTry()} {Irreducible(round == 1)}");
            Console.WriteLine($"{LateStatic()} {Table.Sum} {Recursive(4)} {Generic("a", "b")} {Generic((1, 2.5), (3, 4.5))} {Generic<byte>(1, 255)} {Synchronized()}");
            Console.WriteLine($"{string.Join(' ', Iterator())} {Awaiting().Result} {ChangingReceiver()} {new Walker().Walk(200)}");
            Console.WriteLine($"{Frames.NamedOnlyBefore()} {TestedAgain()}");
        }
        long[] sums = new long[4];
        Parallel.For(0, 4, n => { long sum = 0; ref long r = ref sum; for (int i = 0; i < Rounds * 4; i++) r += i * n; sums[n] = sum; });
        Console.WriteLine(string.Join(' ', sums));
    }
}
