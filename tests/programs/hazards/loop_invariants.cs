// Values that look as if they never change in a loop, or need not be loaded again, but do.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;

class Cell { public int Value = 1, Other = 2; public Cell Next; public byte Small; public Vector3 Position; }
class Holder { public object First; }
struct Body { public int Id; public Vector3 Position; public Vector2 Size; public byte Tag; }

static class Program
{
    static int shared;
    static readonly Exception Stop = new FormatException();

    [MethodImpl(MethodImplOptions.NoInlining)] static void Bump(Cell cell) => cell.Value++;
    [MethodImpl(MethodImplOptions.NoInlining)] static Cell Make() => new();

    // A block that ends by throwing leads nowhere, yet belongs to the loop that catches.
    static int AssignedBeforeThrow(int n)
    {
        int sum = 0, scale = n;
        for (int i = 0; i < 20; i++)
        {
            sum += scale * 7;
            try { if (i % 8 == n) { scale++; throw Stop; } }
            catch (FormatException) { }
        }
        return sum;
    }

    static int StoredBeforeThrow(int n)
    {
        Cell cell = Make();
        int sum = cell.Other;
        for (int i = 0; i < 20; i++)
        {
            sum += cell.Value;
            try { if (i % 8 == n) { cell.Value += 5; sum += 1 / (n - n); return -1; } }
            catch (DivideByZeroException) { }
        }
        return sum;
    }

    static int InnerLoopEndsByThrowing(int n)
    {
        int[] items = new int[n];
        int sum = 0, scale = n;
        for (int i = 0; i < 20; i++)
        {
            sum += scale * 7;
            try { for (int j = 0; i % 8 == n; j++) scale += items[j] + 1; }
            catch (IndexOutOfRangeException) { }
            try { if (i % 8 == 0) for (int j = 0; ; j++) shared += items[j] + 1; }
            catch (IndexOutOfRangeException) { }
            sum += shared;
        }
        return sum;
    }

    static int AssignedByFilter(int n)
    {
        int sum = 0, scale = n;
        shared = 1;
        for (int i = 0; i < 20; i++)
        {
            sum += scale * 7 + shared;
            try { sum += 10 / (i % 8 - n); }
            catch when (++scale + ++shared > 0) { }
        }
        return sum;
    }

    static int StoredByCallersFilter(int n)
    {
        Cell cell = Make();
        try { Divide(cell, n - n); }
        catch when (++cell.Value > 0) { }
        return cell.Other;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Divide(Cell cell, int divisor) { cell.Value = 5; try { shared = 1 / divisor; } finally { cell.Other = cell.Value; } }

    static int ReferenceMoves(int n)
    {
        int[] items = new int[n + 1];
        Cell cell = Make();
        int sum = 0;
        ref int place = ref items[n];
        for (int i = 0; i < 50; i++) { if (i % 16 == n) items[i % 2 * n]++; sum += place; }
        place = ref n > 100 ? ref shared : ref cell.Value;
        sum += place;
        if (n > 0) cell.Value = 1000;
        return sum + place;
    }

    static int SameOffsetInAnotherClass(int n)
    {
        int sum = 0;
        foreach (object thing in new object[] { (Func<int>)(() => n), new Holder { First = "a" } })
        {
            if (thing is Func<int> function) for (int i = 0; i < 50; i++) sum += function();
            else for (int i = 0; i < 3; i++) { sum += ((string)((Holder)thing).First).Length; Grow((Holder)thing); }
        }
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static void Grow(Holder holder) => holder.First += "b";

    static int RareCall(int n) { Cell cell = Make(); int sum = 0; for (int i = 0; i < 200; i++) { sum += cell.Value + cell.Small; cell.Small += 3; if (i == 190 + n) Bump(cell); } return sum; }
    static int RareAlias(int n) { Cell a = Make(), b = n > 3 ? a : Make(); int sum = 0; for (int i = 0; i < 200; i++) { sum += a.Value; if (i % 64 == n) b.Value = i; } return sum; }
    static int Chain(int n) { Cell at = Make(); at.Next = new() { Value = n, Next = at }; int sum = 0; for (int i = 0; i < 9; i++) { sum += at.Value * at.Next.Value + at.Value; at = at.Next; } return sum; }
    static int GuardedByClass(int n) { object thing = n > 3 ? "s" : Make(); int sum = 0; for (int i = 0; i < 20; i++) if (thing is Cell { Next: var next }) sum += next is null ? 1 : next.Value; return sum; }
    static int GuardedByTest(int n) { int divisor = n - 4, sum = 0; for (int i = 0; i < 20; i++) sum += divisor > 0 ? 100 / divisor + divisor % 4 : divisor / 2 + divisor % 4; return sum; }
    static int SavedIndex(int n) { int[] items = [1, 2, 3, 4, 5, 6]; int i = n, sum = 0; try { while (true) sum += items[i++] * i; } catch (IndexOutOfRangeException) { return sum * 10 + i; } }

    static string Lanes(int n)
    {
        Body body = new() { Id = n, Position = new(1, 2, 3), Size = new(4), Tag = 9 };
        Cell cell = Make();
        Vector3[] path = new Vector3[3];
        for (int i = 0; i < 10; i++)
        {
            Body before = body;
            body.Position += new Vector3(body.Size, body.Id);
            body.Position.Y = before.Position.Z;
            if (i == n) body.Size[i & 1] = -1;
            cell.Position = path[i % 2] = body.Position * cell.Position.X + before.Position;
            cell.Position.X = i & 1;
        }
        return $"{body.Position} {body.Size} {body.Tag} {cell.Position} {cell.Small} {path[0]} {path[1]} {path[2]}";
    }

    static float MadeInPlace(int n) { Vector2 made = new(n, 2); int mixed = n << 28 | n; while (n-- > 0) made.X += mixed & 3; return made.X + made.Y; }

    static void Check<T>(Func<int, T> test) => Console.WriteLine($"{test.Method.Name}: {test(3)}, {test(4)}, {test(7)}, {test(1)}");

    static void Main()
    {
        Check(AssignedBeforeThrow); Check(StoredBeforeThrow); Check(InnerLoopEndsByThrowing); Check(AssignedByFilter); Check(StoredByCallersFilter);
        Check(ReferenceMoves); Check(SameOffsetInAnotherClass); Check(RareCall); Check(RareAlias); Check(Chain);
        Check(GuardedByClass); Check(GuardedByTest); Check(SavedIndex); Check(Lanes); Check(MadeInPlace);
    }
}
