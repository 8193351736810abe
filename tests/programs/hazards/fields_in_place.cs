// Steps read and write the fields of a struct variable where they lie. They must leave its other fields alone, see
// each field as it was when the program read it, and take nothing from the other half of a slot.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

struct Particle { public Vector3 Position; public float Life; }
struct Sprite { public Vector2 Position; public string Name; }
struct Tile { public Vector2 Corner, Size; public Vector64<int> Counts; public long Tag; }
struct Halves { public int Low, High; public float Left, Right; }
unsafe struct Link { public Link* Next; public long Value; }

[StructLayout(LayoutKind.Explicit)]
struct Stated { [FieldOffset(7)] public sbyte Last; [FieldOffset(1)] public int Odd; [FieldOffset(5)] public short Middle; [FieldOffset(0)] public byte First; }

static unsafe class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization;

    [MethodImpl(Apart)] static void Expose<T>(ref T place) { }
    [MethodImpl(Apart)] static int Change(ref Halves halves) => halves.High++;
    [MethodImpl(Apart)] static string Join(int a, int b) => $"{a} {b}";

    [MethodImpl(Apart)]
    static Particle Move(Particle particle, Vector3 speed)
    {
        Expose(ref particle);
        particle.Position += speed;
        return particle;
    }

    [MethodImpl(Apart)]
    static Sprite Move(Sprite sprite, Vector2 speed)
    {
        Expose(ref sprite);
        sprite.Position += speed;
        return sprite;
    }

    [MethodImpl(Apart)]
    static Tile Move(Tile tile, Vector2 speed, Vector64<int> counts)
    {
        Expose(ref tile);
        tile.Corner += speed;
        tile.Counts += counts;
        return tile;
    }

    [MethodImpl(Apart)]
    static Halves Swap(Halves halves)
    {
        Expose(ref halves);
        (halves.Low, halves.High) = (halves.High, halves.Low);
        (halves.Right, halves.Left) = (halves.Left + halves.Right, halves.Left - halves.Right);
        return halves;
    }

    [MethodImpl(Apart)] static string BeforeCall(Halves halves) => Join(halves.High, Change(ref halves) + halves.High);
    [MethodImpl(Apart)] static ulong Widen(Halves halves, long both) => (ulong)(uint)halves.Low + (uint)both + (uint)(halves.High + 1);
    [MethodImpl(Apart)] static ulong Widen(sbyte[] items, int count) => (ulong)(uint)items[0] + (uint)-count;

    [MethodImpl(Apart)]
    static long Walk(Link link)
    {
        long before = link.Value;
        link = *link.Next;
        return 10 * before + link.Value;
    }

    [MethodImpl(Apart)]
    static float Caught(Halves halves, float[] factors)
    {
        try
        {
            halves.Left = halves.Left * halves.Right + 1;
            halves.Right = factors[1];
        }
        catch (IndexOutOfRangeException) { }
        return halves.Left - halves.Right;
    }

    [MethodImpl(Apart)]
    static string Narrow(Stated stated, byte[] bytes, int wide)
    {
        Stated copy = stated;
        copy.Last = (sbyte)wide;
        copy.Middle += (short)wide;
        bytes[0] = (byte)wide;
        return $"{copy.First} {copy.Odd} {copy.Middle} {copy.Last} {bytes[0] + 1}";
    }

    static void Main()
    {
        Particle particle = Move(new Particle { Position = Vector3.One, Life = 9 }, new Vector3(1, 2, 3));
        Console.WriteLine($"{particle.Position} {particle.Life}");
        Sprite sprite = Move(new Sprite { Position = Vector2.One, Name = "hero" }, new Vector2(1, 2));
        Console.WriteLine($"{sprite.Position} {sprite.Name}");
        Tile tile = Move(new Tile { Size = new Vector2(4, 5), Tag = 6 }, new Vector2(1, 2), Vector64.Create(7, 8));
        Console.WriteLine($"{tile.Corner} {tile.Size} {tile.Counts} {tile.Tag}");

        var halves = new Halves { Low = -2, High = -3, Left = 5, Right = 7 };
        Halves swapped = Swap(halves);
        Console.WriteLine($"{swapped.Low} {swapped.High} {swapped.Left} {swapped.Right} {BeforeCall(halves)}");
        Console.WriteLine($"{Widen(halves, -5)} {Widen(new sbyte[] { -1 }, 1)} {Caught(halves, new float[1])}");

        var last = new Link { Value = 2 };
        Console.WriteLine(Walk(new Link { Next = &last, Value = 1 }));
        Console.WriteLine(Narrow(new Stated { First = 200, Odd = -7, Middle = 1 }, new byte[1], 0x18081));
    }
}
