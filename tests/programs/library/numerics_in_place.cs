// Vectors in every place that a value can be: beside other fields, in arrays, statics, boxes, arguments and
// handlers, and read or written a lane at a time. No store may touch a neighbour.
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

internal static class NumericsInPlace
{
    private struct Body
    {
        public Vector2 Flat;
        public int AfterFlat;
        public Vector3 Position;
        public int AfterPosition;
        public Plane Floor;
        public Matrix4x4 World;
        public string Name;

        public override readonly string ToString() => $"{Flat} {AfterFlat} {Position} {AfterPosition} {Floor} {World} {Name}";
    }

    private record struct Wrapped(Vector3 Inner);

    private record struct Lanes(float A, float B, float C, float D);

    private static Vector3 shared = new(1, 2, 3);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Vector2 Arguments(Vector2 a, int between, Vector3 b, Vector2 c, long last)
    {
        for (int i = 0; i < 3; i++)
        {
            a += c * between;
            b.Y += a.X;
            c = Vector2.Min(a, new Vector2(b.Y, last));
        }
        return a - c + b.AsVector4().AsVector2() * last;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Nudge(ref Vector3 vector, ref float lane, ref Vector2 flat)
    {
        vector *= 2;
        lane += vector.X;
        flat = -flat;
    }

    private static string Addressed(float seed)
    {
        Vector3 vector = new(seed, 2, 3);
        Vector2 flat = new(seed);
        Nudge(ref vector, ref vector.Z, ref flat);
        vector += Vector3.One;
        flat += flat;
        Nudge(ref vector, ref flat.Y, ref flat);
        return $"{vector} {flat}";
    }

    private static Body Fields(Body body, int count)
    {
        for (int i = 0; i < count; i++)
        {
            Body copy = body;
            copy.Flat += new Vector2(copy.Position.Z, i);
            copy.Position.X += copy.Flat.Y;
            copy.Position = Vector3.Transform(copy.Position, copy.World) / 4;
            copy.Floor.Normal = Vector3.Cross(copy.Floor.Normal, Vector3.UnitX);
            copy.Floor.D += copy.Floor.Normal.Y;
            copy.World.M42 += copy.Floor.D / 64;
            copy.World.Translation = copy.World.Translation * 0.5f;
            copy.AfterPosition += copy.AfterFlat;
            body = copy;
        }
        return body;
    }

    private static string Reinterpreted(float seed)
    {
        var wrapped = new Wrapped(new Vector3(seed, 1, 2));
        Vector3 inner = Unsafe.BitCast<Wrapped, Vector3>(wrapped) * 3;
        wrapped = Unsafe.BitCast<Vector3, Wrapped>(inner + wrapped.Inner);
        Lanes lanes = Unsafe.BitCast<Vector4, Lanes>(wrapped.Inner.AsVector4() + Vector4.One);
        lanes.B += lanes.D;
        Vector128<float> wide = Unsafe.BitCast<Lanes, Vector128<float>>(lanes).WithElement(2, seed);
        long flat = Unsafe.BitCast<Vector2, long>(wide.AsVector2());
        return $"{wrapped} {lanes} {wide} {wide.AsInt32()[3]} {wide.AsInt64()[0]} {flat} {inner[(int)seed % 3]}";
    }

    // What a narrower vector drops must not come back.
    private static string Resized(Vector4 four)
    {
        Vector3 three = (four * four).AsVector3();
        Vector2 two = (three / three).AsVector2();
        return $"{three.Length()} {three.AsVector4()} {two.AsVector3()} {two.LengthSquared()} {two == Vector2.One} " +
               $"{Vector3.Sum(three)} {Vector4.Transform(two, Quaternion.Identity)} {three.Equals(three)}";
    }

    private static Vector3 Handlers(Vector3[] points)
    {
        Vector3 total = shared;
        Matrix4x4 turn = Matrix4x4.CreateScale(2);
        try
        {
            for (int i = 0;; i++)
            {
                total += Vector3.UnitZ;
                turn *= turn;
                total += points[i];
            }
        }
        catch (IndexOutOfRangeException) when (total.Z > 0)
        {
            return Vector3.TransformNormal(total, turn);
        }
        finally
        {
            shared = -total;
        }
    }

    private static void Main()
    {
        Console.WriteLine(Arguments(new(1, 2), 3, new(4, 5, 6), new(7, 8), 9));
        Console.WriteLine(Addressed(5));
        var body = new Body
        {
            AfterFlat = 7, Position = new(1, 2, 3), AfterPosition = -1, Floor = new(1, 2, 3, 4),
            World = Matrix4x4.CreateScale(1, 2, 3), Name = "body",
        };
        Console.WriteLine(Fields(body, 3));
        Console.WriteLine(Fields(body, 5000));
        Console.WriteLine(Reinterpreted(4));
        Console.WriteLine(Resized(new Vector4(1, 2, 3, float.NaN)));

        var points = new Vector3[3];
        points[2] = new Vector3(9);
        points[1] = new Vector3(1, 2, 3) / new Vector3(2);
        points[0] = points[1] + points[2];
        Console.WriteLine(string.Join(" ", MemoryMarshal.Cast<Vector3, float>(points).ToArray()));
        Console.WriteLine($"{Handlers(points)} {shared}");

        Func<Vector2, Vector2, Vector2> add = Vector2.Add;
        var seen = new HashSet<Vector2> { add(Vector2.One, Vector2.UnitX), new(2, 1), new(float.NaN), new(float.NaN) };
        Console.WriteLine($"{seen.Count} {((object)shared).Equals(shared)} {((IEquatable<Vector3>)shared).Equals(default)}");
        Console.WriteLine(Vector.Sum(Vector.Abs(new Vector<float>(-2) * 3)) / Vector<float>.Count);
        try
        {
            Console.WriteLine(Unsafe.NullRef<Vector3>().Length());
        }
        catch (NullReferenceException)
        {
            Console.WriteLine("null");
        }
    }
}
