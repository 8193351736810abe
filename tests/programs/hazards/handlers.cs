// What a handler sees must be what had happened when the exception was thrown, and nothing later.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

struct Triple
{
    public long A, B, C;
    public Triple(long a, int divisor) { A = a; B = a / divisor; C = 3; }
    public static Triple Partly(int divisor) { Triple t = default; t.A = 9; t.B = 9 / divisor; return t; }
    public override string ToString() => $"({A} {B} {C})";
}
class Cell { public int Value; public Triple Triple; public Cell Next; }
struct Guard(Cell cell) : IDisposable { public void Dispose() => cell.Value = cell.Value * 10 + 1; }

static class Program
{
    static string log;
    static int stored;

    static T Note<T>(T value) { log += $"{value} "; return value; }
    static int Inlined(ref int place, int divisor) { try { place = 1; place = 10 / divisor; return place; } finally { place += 100; } }
    static bool Throws() => throw new FormatException();

    static object Progress(int zero) { int step = 0; try { step = 1; _ = 1 / (zero + 1); step = 2; _ = 1 / zero; step = 3; } catch { return step; } return -step; }
    static object OldResult(int zero) { Triple t = new(1, 1); try { t = Triple.Partly(zero); } catch { } return t; }
    static object OldStruct(int zero) { Triple t = new(1, 1); try { t = new(5, zero); } catch { } return t; }
    static object Overwritten(int zero) { Cell c = new(); try { c.Value = 1; stored = 1; c.Value = 2 / zero; stored = 2; } catch { } return c.Value + stored * 10; }
    static object UnusedFaults(int zero)
    {
        int[] items = new int[1];
        Cell none = zero == 0 ? null : new();
        object text = "s";
        Action[] faults =
        [
            () => _ = items[1 - zero], () => _ = none.Value, () => { ref int r = ref none.Value; }, () => { int n = int.MinValue % (zero - 1); },
            () => { int n = checked(int.MaxValue + 1 * (1 - zero)) * 0; }, () => _ = (int)text, () => _ = (Cell)text, () => _ = new int[zero - 1],
            () => { byte b = checked((byte)(zero - 1)); }, () => _ = none.GetType(), () => _ = none.Triple.B & 0, () => _ = "abc"[3 - zero],
            () => { long n = 0 / (long)zero; }, () => { int n = zero / zero; }, () => _ = checked((int)(1.0 / zero)), () => _ = new long[1, zero - 1],
            () => _ = (new int[2, 2])[zero, 2], () => _ = items[(1L << 32) + zero], () => _ = items.AsSpan(1)[zero], () => _ = Math.Abs(int.MinValue + zero),
            () => _ = new Func<string>(none.ToString), () => _ = ((int?)null).Value, () => { lock (none) { } }, () => _ = new byte[(ulong)(zero - 1)],
        ];
        foreach (Action fault in faults)
            try { fault(); Note("none"); } catch (Exception error) { Note(error.GetType().Name[..4]); }
        return "";
    }
    static object WhichFirst(int zero)
    {
        Cell none = null;
        int[] empty = [], missing = null;
        object[] texts = new string[1];
        Action[] faults =
        [
            () => none.Value = 1 / zero, () => empty[0] = 1 / zero, () => missing[1 / zero] = 1,
            () => none.Equals(empty[0]), () => texts[1] = 1, () => empty[0] = none.Value, () => { int a = none.Value, b = empty[0]; Note(b + a); },
            () => { ref Triple t = ref none.Triple; Note("late"); t.A = 1; }, () => { int n = none.Value; stored = -1; Note(n); },
        ];
        foreach (Action fault in faults)
            try { fault(); } catch (Exception error) { Note(error.GetType().Name[..4]); }
        return stored;
    }
    static object FilterFirst(int zero) { int x = 0; try { Inlined(ref x, zero); } catch when (Note(x++) > 0) { } return x; }
    static object FilterWrites(int zero) { Triple t = default; float f = 1; try { try { t.A = 1 / zero; } catch when ((t.B = 5) < 0 || (f *= 2) < 0) { } finally { Note(t); } } catch when (t.C++ == 0) { } return $"{t} {f}"; }
    static object FilterThrows(int zero) { try { try { return 1 / zero; } catch when (Throws()) { return "inner"; } } catch (FormatException) { return "format"; } catch (Exception e) { return e.GetType().Name; } }
    static object FilterCatches(int zero) { try { return 1 / zero; } catch when (Note(FilterThrows(zero)) != null && (int)FilterFirst(zero) > 0) { return "outer"; } }
    static object ReturnThenChange(int zero) { int x = 1; try { return x; } finally { x = 2 + zero; Note(x); } }
    static object FinallyReplaces(int zero) { try { try { throw new FormatException(); } finally { Note(1 / zero); } } catch (FormatException) when (Note(true)) { return "format"; } catch (DivideByZeroException) { return "divide"; } }
    static object FinallyCatches(int zero) { try { try { throw new FormatException("kept"); } finally { try { try { Note(1 / zero); } finally { Note("deep"); } } catch { Note("swallowed"); } } } catch (Exception e) { return e.Message; } }
    static object FinallyCancelsReturn(int zero) { for (int i = 0; ; i++) try { try { if (i < 2) return "early"; return i; } finally { Note(1 / (i / 2 + zero)); } } catch { Note("again"); } }
    static object RethrowsOriginal(int zero) { try { try { throw new FormatException("first"); } catch (Exception e) { e = new Exception("second"); try { _ = 1 / zero; } catch { } throw; } } catch (Exception e) { return e.Message; } }
    static object ManyExits(int zero)
    {
        for (int i = zero; ; i++)
        {
            try { try { switch (i) { case 0: continue; case 1: goto a; case 2: goto b; case 3: goto c; case 4: break; case 5: throw new FormatException(); default: return i; } } finally { Note("f"); } }
            catch (FormatException) { goto b; }
            finally { Note("g"); }
            a: Note("a");
            b: Note("b");
            c: Note("c");
        }
    }
    static object LocalObject(int zero) { Cell c = new() { Value = 1 }; try { using (new Guard(c)) using (new Guard(c)) { c.Value++; c.Value /= zero; } } catch { c.Value += 5; } return c.Value; }
    static object EscapesWhenThrown(int zero) { Cell c = new() { Value = 1 }, same = c; try { c.Value++; if (zero == 0) throw new ArgumentException { Data = { ["c"] = c } }; } catch (Exception e) { ((Cell)e.Data["c"]).Value += 10; } return same.Value; }
    static object LearnedInTry(int zero) { int[] items = zero == 0 ? null : [1]; object o = "s"; try { Note(items.Length); Note((Cell)o); } catch { } return $"{items == null} {o is Cell}"; }
    static object Retry(int zero) { int[] items = [1, 2, 3]; int i = 5 + zero, sum = 0; again: try { sum += 10; sum += items[i]; } catch { i--; goto again; } return sum; }
    static object Captured(int zero) { ExceptionDispatchInfo info = null; try { _ = 1 / zero; } catch (Exception e) { info = ExceptionDispatchInfo.Capture(e); } try { info.Throw(); } catch (Exception e) { return e == info.SourceException; } return null; }
    static object ThroughLibrary(int zero) { try { new List<int> { 2, 1 }.Sort((a, b) => { try { return a / zero; } finally { Note("compare"); } }); } catch (Exception e) when (Note(e.InnerException != null)) { return e.GetType().Name; } return null; }
    static object ThroughReflection(int zero) { try { return ((Func<int, Triple>)Triple.Partly).DynamicInvoke(zero); } catch (Exception e) when (Note(e.GetType().Name) != null) { return e.InnerException.GetType().Name; } }
    static object Multicast(int zero) { Func<int, int> all = Note; all += n => 1 / n; all += Note; try { return all(zero); } catch { return all(1); } }
    static object StackInHandlerLoop(int zero) { Span<int> kept = stackalloc int[4]; kept.Fill(7); for (int i = 0; i < 300; i++) try { Spend(zero); } catch { kept[i & 3]++; } return kept[3]; }
    static int Spend(int zero) { Span<byte> room = stackalloc byte[50_000]; room[^1] = 1; return room[^1] / zero; }

    static void Main()
    {
        Func<int, object>[] tests =
        [
            Progress, OldResult, OldStruct, Overwritten, UnusedFaults, WhichFirst, FilterFirst, FilterWrites, FilterThrows, FilterCatches,
            ReturnThenChange, FinallyReplaces, FinallyCatches, FinallyCancelsReturn, RethrowsOriginal, ManyExits, LocalObject, EscapesWhenThrown,
            LearnedInTry, Retry, Captured, ThroughLibrary, ThroughReflection, Multicast, StackInHandlerLoop,
        ];
        foreach (var test in tests.Concat(tests))
        {
            log = "";
            Console.WriteLine($"{test.Method.Name}: {test(0)} {log}");
        }
    }
}
