// What a method has read from shared memory stays as it was read, and no word is ever half written, whatever
// another thread stores there meanwhile.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Threading;

struct Slot { public int Index, Copy; }
struct Wide { public long First; public object Middle; public long Third, Fourth, Fifth; public short Last; }
class Shape { public virtual int Sides => 0; }
sealed class Triangle : Shape { public int Corners = 3; public override int Sides => 3; }

sealed class Shared
{
    public int State, Divisor, A, B, C, D, E, F;
    public byte Small;
    public long Word;
    public double Real;
    public int[] Items;
    public object Thing;
    public Func<int> Callback;
    public Slot Slot;
    public Wide Wide;
    public Vector4 Vector;
    public readonly int[] States = new int[2];
    public readonly long[] Words = new long[40];
    public readonly object[] Things = new object[40];
}

static class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    const int BatchSize = 500, RacesWanted = 200, MostBatches = 2000;
    const long Pattern = 0x0101010101010101;

    static readonly int[] table = [0, 3, 6, 9];
    static readonly Triangle triangle = new();
    static readonly Func<int> seven = () => 7;
    static int state;
    static volatile int writes;
    static volatile bool isDone;

    [MethodImpl(Apart)]
    static void Write(Shared shared, bool isTame)
    {
        long word = isTame ? 0 : Pattern;
        state = shared.States[1] = shared.State = isTame ? 2 : -1 << 28;
        shared.Divisor = isTame ? 5 : 0;
        shared.Small = (byte)(isTame ? 1 : 255);
        shared.Real = isTame ? 2 : double.NaN;
        shared.Items = isTame ? table : null;
        shared.Thing = isTame ? triangle : "text";
        shared.Callback = isTame ? seven : null;
        shared.Slot = isTame ? new() { Index = 3 } : new() { Index = 1 << 28 };
        shared.Wide = isTame ? default : new() { First = word, Middle = triangle, Fifth = word, Last = 0x0101 };
        shared.Vector = new(isTame ? 1 : 1e9f);
        if (isTame) shared.Word = 0x1111111122222222;
        else shared.Word = 0x3333333333333333;
        long[] words = shared.Words;
        if (isTame) for (int i = 0; i < words.Length; i++) words[i] = 0;
        else for (int i = 0; i < words.Length; i++) words[i] = Pattern;
        if (isTame) Array.Clear(shared.Things);
        else Array.Fill(shared.Things, triangle);
    }

    [MethodImpl(Apart)]
    static bool Switch(Shared shared)
    {
        switch (shared.State)
        {
            case 0: shared.A++; return false;
            case 1: shared.B += 2; return false;
            case 2: shared.C ^= 3; return true;
            case 3: shared.D--; return false;
            case 4: shared.E |= 5; return false;
            case 5: shared.F *= 7; return false;
            default: return true;
        }
    }

    [MethodImpl(Apart)] static bool Index(Shared shared) { int i = shared.State; return (uint)i >= 4 || table[i] == 6; }
    [MethodImpl(Apart)] static bool Static(Shared shared) { int i = state; return (uint)i >= 4 || table[i] == 6; }
    [MethodImpl(Apart)] static bool Element(Shared shared) { int i = shared.States[1]; return (uint)i >= 4 || table[i] == 6; }
    [MethodImpl(Apart)] static bool Again(Shared shared) { try { return ReadAgain(shared.States, table) is 0 or 22; } catch (IndexOutOfRangeException) { return true; } }
    [MethodImpl(Apart)] static int ReadAgain(int[] states, int[] items) { int i = states[1]; if ((uint)i >= (uint)items.Length) return 0; i *= i; return items[states[1]] + i * i; }
    [MethodImpl(Apart)] static bool Narrow(Shared shared) { int i = shared.Small; return i >= 4 || table[i] == 3; }
    [MethodImpl(Apart)] static bool Divisor(Shared shared) { int by = shared.Divisor; return by == 0 || 35 / by == 7; }
    [MethodImpl(Apart)] static bool Quotient(Shared shared) => shared.State / 7 is 0 or (-1 << 28) / 7;
    [MethodImpl(Apart)] static bool Real(Shared shared) { double real = shared.Real; return !(real > 0) || (int)real == 2; }
    [MethodImpl(Apart)] static bool Null(Shared shared) { int[] items = shared.Items; return items == null || items[^1] == 9; }
    [MethodImpl(Apart)] static bool Cast(Shared shared) => shared.Thing is not Triangle found || found.Corners == 3;
    [MethodImpl(Apart)] static bool Dispatch(Shared shared) => ((shared.Thing as Shape)?.Sides ?? 3) == 3;
    [MethodImpl(Apart)] static bool Callback(Shared shared) => (shared.Callback?.Invoke() ?? 7) == 7;
    [MethodImpl(Apart)] static bool Copy(Shared shared) { Slot slot = shared.Slot; return slot.Index >= 4 || IsLast(slot); }
    [MethodImpl(Apart)] static bool IsLast(Slot slot) => table[slot.Index] == 9;
    [MethodImpl(Apart)] static bool Lane(Shared shared) { Vector4 v = shared.Vector; return v.Y > 2 || (v + v).Y == 2; }
    [MethodImpl(Apart)] static bool Word(Shared shared) => shared.Word is 0x1111111122222222 or 0x3333333333333333;
    [MethodImpl(Apart)] static bool Filled(Shared shared) => shared.Words[7] is 0 or Pattern;
    [MethodImpl(Apart)] static bool Cleared(Shared shared) => shared.Things[7] is null or Triangle;
    [MethodImpl(Apart)] static bool Struct(Shared shared) => IsWhole(shared.Wide);
    [MethodImpl(Apart)] static bool IsWhole(Wide wide) => wide is { First: 0 or Pattern, Middle: null or Triangle, Fifth: 0 or Pattern, Last: 0 or 0x0101 };

    static void Main()
    {
        Shared shared = new();
        Write(shared, true);
        Thread writer = new(() =>
        {
            for (bool isTame = false; !isDone; isTame = !isTame, writes++) Write(shared, isTame);
        });
        writer.Start();
        Func<Shared, bool>[] readers =
        [
            Switch, Index, Static, Element, Again, Narrow, Divisor, Quotient, Real, Null, Cast, Dispatch, Callback, Copy, Lane,
            Word, Filled, Cleared, Struct,
        ];
        foreach (var reader in readers)
        {
            int wrong = 0;
            // On a busy machine the two threads seldom run at once.
            for (int batch = 0, races = 0; batch < MostBatches && races < RacesWanted; batch++)
            {
                int before = writes;
                for (int i = 0; i < BatchSize; i++) wrong += reader(shared) ? 0 : 1;
                if (writes != before) races++;
            }
            Console.WriteLine($"{reader.Method.Name}: {wrong} wrong");
        }
        isDone = true;
        writer.Join();
    }
}
