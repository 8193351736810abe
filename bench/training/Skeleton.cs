/// <summary>A hierarchy of matrices and quaternions that moves a mesh.</summary>
internal static class Skeleton
{
    private static int Main(string[] args) => Harness.Run("Skeleton", args, 100, Run);

    private struct Vector(float x, float y, float z)
    {
        public float X = x, Y = y, Z = z;

        public static Vector operator +(Vector a, Vector b) => new Vector(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Vector operator *(Vector a, float k) => new Vector(a.X * k, a.Y * k, a.Z * k);
        public static Vector Cross(Vector a, Vector b) =>
            new Vector(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);
    }

    private struct Turn
    {
        public Vector Axis;
        public float W;

        public static Vector operator *(Turn q, Vector v)
        {
            Vector t = Vector.Cross(q.Axis, v) * 2;
            return v + t * q.W + Vector.Cross(q.Axis, t);
        }
    }

    private struct Matrix
    {
        public Vector Right, Up, Forward, Origin;

        public Vector Direction(Vector v) => new Vector(
            Right.X * v.X + Up.X * v.Y + Forward.X * v.Z,
            Right.Y * v.X + Up.Y * v.Y + Forward.Y * v.Z,
            Right.Z * v.X + Up.Z * v.Y + Forward.Z * v.Z);

        public Vector Point(Vector v) => Direction(v) + Origin;

        public static Matrix operator *(Matrix a, Matrix b) =>
            new Matrix { Right = a.Direction(b.Right), Up = a.Direction(b.Up), Forward = a.Direction(b.Forward), Origin = a.Point(b.Origin) };
    }

    private sealed class Bone
    {
        public Bone Parent;
        public Matrix Local, World;
    }

    private struct Vertex
    {
        public Vector Rest;
        public int First, Second;
        public float Weight;
    }

    private static long Run(int frames)
    {
        var rng = new Rng(15);
        var bones = new Bone[200];
        var identity = new Matrix { Right = new Vector(1, 0, 0), Up = new Vector(0, 1, 0), Forward = new Vector(0, 0, 1), Origin = new Vector(0, 1, 0) };
        for (int i = 0; i < bones.Length; i++)
            bones[i] = new Bone { Parent = i > 0 ? bones[rng.Next(i)] : null, Local = identity };
        var mesh = new Vertex[1000];
        var posed = new Vector[mesh.Length];
        for (int i = 0; i < mesh.Length; i++)
            mesh[i] = new Vertex { Rest = new Vector(i % 9, i % 5, 1), First = rng.Next(200), Second = rng.Next(200), Weight = rng.Next(5) / 4f };
        var turn = new Turn { Axis = new Vector(0.5f, 0.5f, 0.5f), W = 0.5f };
        long sum = 0;
        for (int frame = 0; frame < frames; frame++)
        {
            foreach (Bone bone in bones)
            {
                bone.Local.Right = turn * bone.Local.Right;
                bone.Local.Up = turn * bone.Local.Up;
                bone.Local.Forward = turn * bone.Local.Forward;
                bone.World = bone.Parent == null ? bone.Local : bone.Parent.World * bone.Local;
            }
            for (int i = 0; i < mesh.Length; i++)
            {
                Vertex v = mesh[i];
                posed[i] = bones[v.First].World.Point(v.Rest) * v.Weight + bones[v.Second].World.Point(v.Rest) * (1 - v.Weight);
            }
            sum = Checksum.MixReal(sum, posed[frame % posed.Length].Y);
        }
        return sum;
    }
}
