// target: net10.0
using System;
using System.Numerics;

/// <summary>
/// Group "code", for net10.0: System.Numerics as a game uses it. Each frame steers a flock, poses a
/// skeleton, skins a mesh to it, culls the flock against a frustum and moves some sprites.
/// </summary>
internal static class GameMaths
{
    private const int BoidCount = 200, Neighbours = 8, BoneCount = 32, VertexCount = 400, SpriteCount = 300;
    private const float TimeStep = 1f / 60;

    private static readonly Vector3 Extent = new Vector3(20, 10, 20);

    private struct Boid
    {
        public Vector3 Position, Velocity;
    }

    private struct Vertex
    {
        public Vector3 Position, Normal;
        public int FirstBone, SecondBone;
        public float Weight;
    }

    private sealed class Bone
    {
        public Bone? Parent;
        public Vector3 Offset;
        public Quaternion Rest, Target, Rotation;
        public Matrix4x4 World;
    }

    private sealed class Sprite
    {
        public Vector2 Position, Velocity;
        public Vector4 Colour;
    }

    private static int Main(string[] args) => Harness.Run("GameMaths", args, 1500, Run);

    private static float Signed(Rng rng) => rng.Next(2001) / 1000f - 1;

    private static Vector3 Point(Rng rng) => new Vector3(Signed(rng), Signed(rng), Signed(rng));

    private static Quaternion Turn(Rng rng) => Quaternion.Normalize(new Quaternion(Point(rng), 1.5f));

    private static T[] Make<T>(int count, Func<int, T> make)
    {
        var items = new T[count];
        for (int i = 0; i < count; i++)
            items[i] = make(i);
        return items;
    }

    private static long Run(int frames)
    {
        var rng = new Rng(9);
        var boids = Make(BoidCount, _ => new Boid { Position = Point(rng) * Extent, Velocity = Point(rng) });
        var bones = Make(BoneCount, _ => new Bone { Offset = Point(rng), Rest = Turn(rng), Target = Turn(rng) });
        for (int i = 1; i < bones.Length; i++)
            bones[i].Parent = bones[(i - 1) / 2];
        var mesh = Make(VertexCount, i => new Vertex
        {
            Position = Point(rng),
            Normal = Vector3.Normalize(Point(rng)),
            FirstBone = i % BoneCount,
            SecondBone = rng.Next(BoneCount),
            Weight = rng.Next(100) / 100f,
        });
        var frustum = Make(6, _ => Plane.Normalize(new Plane(Point(rng), 12)));
        var sprites = Make(SpriteCount, _ => new Sprite { Velocity = new Vector2(Signed(rng), Signed(rng)) * 9 });

        long sum = 0;
        for (int frame = 0; frame < frames; frame++)
        {
            Steer(boids);
            Pose(bones, frame % 64 / 64f);
            sum = Checksum.MixReal(sum, Skin(mesh, bones));
            sum = Checksum.Mix(sum, CountVisible(boids, frustum, bones[0].Rotation));
            sum = Checksum.MixReal(sum, Move(sprites));
        }
        return sum;
    }

    private static void Steer(Boid[] boids)
    {
        for (int i = 0; i < boids.Length; i++)
        {
            ref Boid boid = ref boids[i];
            Vector3 centre = Vector3.Zero, heading = Vector3.Zero, away = Vector3.Zero;
            for (int step = 1; step <= Neighbours; step++)
            {
                Boid other = boids[(i + step) % BoidCount];
                centre += other.Position;
                heading += other.Velocity;
                float square = Vector3.DistanceSquared(boid.Position, other.Position);
                if (square < 30)
                    away += (boid.Position - other.Position) / (square + 0.1f);
            }
            Vector3 wish = centre / Neighbours - boid.Position + heading * 0.5f + away * 8;
            wish += Vector3.Cross(boid.Velocity, Vector3.UnitY);
            boid.Velocity = Vector3.Lerp(boid.Velocity, Vector3.Normalize(wish) * 6, 0.05f);
            boid.Position = Vector3.Clamp(boid.Position + boid.Velocity * TimeStep, -Extent, Extent);
            if (boid.Position.Y <= -Extent.Y)
                boid.Velocity = Vector3.Reflect(boid.Velocity, Vector3.UnitY);
        }
    }

    private static void Pose(Bone[] bones, float time)
    {
        foreach (Bone bone in bones)
        {
            bone.Rotation = Quaternion.Lerp(bone.Rest, bone.Target, time) * bone.Rest;
            Matrix4x4 local = Matrix4x4.CreateFromQuaternion(bone.Rotation) * Matrix4x4.CreateTranslation(bone.Offset);
            bone.World = bone.Parent == null ? local : local * bone.Parent.World;
        }
    }

    private static float Skin(Vertex[] mesh, Bone[] bones)
    {
        Vector3 least = new Vector3(float.MaxValue), most = -least, light = Vector3.Normalize(Vector3.One);
        float brightness = 0;
        foreach (ref readonly Vertex vertex in mesh.AsSpan())
        {
            Bone first = bones[vertex.FirstBone], second = bones[vertex.SecondBone];
            Vector3 position = Vector3.Transform(vertex.Position, first.World) * vertex.Weight +
                               Vector3.Transform(vertex.Position, second.World) * (1 - vertex.Weight);
            least = Vector3.Min(least, position);
            most = Vector3.Max(most, position);
            brightness += MathF.Max(0, Vector3.Dot(Vector3.TransformNormal(vertex.Normal, first.World), light));
        }
        return brightness + Vector3.Distance(least, most);
    }

    private static int CountVisible(Boid[] boids, Plane[] frustum, Quaternion view)
    {
        int visible = 0;
        foreach (Boid boid in boids)
        {
            Vector3 position = Vector3.Transform(boid.Position, view);
            int inside = 0;
            while (inside < frustum.Length && Plane.DotCoordinate(frustum[inside], position) > -1)
                inside++;
            visible += inside / frustum.Length;
        }
        return visible;
    }

    private static float Move(Sprite[] sprites)
    {
        Vector4 total = default;
        foreach (Sprite sprite in sprites)
        {
            sprite.Position += sprite.Velocity * TimeStep;
            float distance = sprite.Position.Length();
            if (distance > 10)
                sprite.Velocity = -Vector2.Normalize(sprite.Position) * sprite.Velocity.Length();
            sprite.Colour = Vector4.Lerp(sprite.Colour, new Vector4(sprite.Position, distance, 1), 0.25f);
            total += sprite.Colour;
        }
        return total.Length();
    }
}
