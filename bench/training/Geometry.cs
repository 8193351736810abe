// target: net10.0
using System;
using System.Collections.Generic;
using System.Numerics;

/// <summary>System.Numerics: rigid spheres on springs, rays against triangles, a camera and a 2D crowd.</summary>
internal static class Geometry
{
    private static int Main(string[] args) => Harness.Run("Geometry", args, 150, Run);

    private sealed class Body
    {
        public Vector3 Position, Velocity, Force, Spin;
        public Quaternion Orientation = Quaternion.Identity;
        public float Mass = 1;
        public Matrix4x4 World;
    }

    private struct Spark
    {
        public Vector3 Position, Velocity;
        public Vector4 Colour;
        public float Life;
    }

    private struct Walker
    {
        public Vector2 Position, Velocity, Goal;
    }

    private static readonly Vector3 Gravity = new Vector3(0, -9.8f, 0);

    private static long Run(int frames)
    {
        var rng = new Rng(3);
        Vector3 Point() => new Vector3(rng.Next(200) - 100, rng.Next(200), rng.Next(200) - 100) / 20;
        var bodies = new List<Body>();
        var (points, speeds, sparks, crowd) = (new Vector3[120], new Vector3[120], new Spark[120], new Walker[120]);
        for (int i = 0; i < points.Length; i++)
        {
            if (i < 24)
                bodies.Add(new Body { Position = Point(), Spin = Point(), Mass = 1 + i % 3 });
            points[i] = Point();
            sparks[i].Velocity = Point();
            crowd[i].Goal = new Vector2(points[i].X, points[i].Z);
        }

        long sum = 0;
        for (int frame = 0; frame < frames; frame++)
        {
            Collide(bodies);
            foreach (Body body in bodies)
                Integrate(body, 0.01f);
            Attract(points, speeds, 0.01f);
            Burn(sparks, 0.02f);
            Walk(crowd, Matrix3x2.CreateScale(0.999f));
            sum = Checksum.MixReal(sum, Cast(points, bodies[0].Position, Vector3.Normalize(Point())));
            sum = Checksum.MixReal(sum, Project(points, bodies[frame % bodies.Count]).Length());
            sum = Checksum.MixReal(sum, sparks[7].Colour.W + crowd[5].Position.X);
        }
        return sum;
    }

    private static void Collide(List<Body> bodies)
    {
        for (int i = 0; i < bodies.Count; i++)
        {
            for (int j = i + 1; j < bodies.Count; j++)
            {
                Body a = bodies[i], b = bodies[j];
                Vector3 offset = b.Position - a.Position;
                float distance = offset.Length();
                if (distance > 6)
                    continue;
                Vector3 normal = offset / distance;
                Vector3 push = normal * (distance - 3) + Vector3.Dot(b.Velocity - a.Velocity, normal) * normal;
                a.Force += push;
                b.Force -= push;
            }
        }
    }

    private static void Integrate(Body body, float time)
    {
        body.Velocity += (body.Force / body.Mass + Gravity) * time;
        body.Position += body.Velocity * time;
        body.Force = Vector3.Zero;
        if (body.Position.Y < 0)
            body.Velocity = Vector3.Abs(body.Velocity) * new Vector3(-0.5f, 0.9f, 0.5f);
        Quaternion turn = Quaternion.CreateFromAxisAngle(Vector3.Normalize(body.Spin), time);
        body.Orientation = Quaternion.Normalize(Quaternion.Slerp(body.Orientation, turn * body.Orientation, 0.5f));
        body.World = Matrix4x4.CreateScale(body.Mass) * Matrix4x4.CreateFromQuaternion(body.Orientation) *
                     Matrix4x4.CreateTranslation(body.Position);
    }

    private static void Attract(Vector3[] points, Vector3[] speeds, float time)
    {
        for (int i = 0; i < points.Length; i++)
        {
            Vector3 pull = default;
            for (int j = 0; j < 6; j++)
            {
                Vector3 offset = points[j] - points[i];
                float square = offset.LengthSquared() + 1;
                pull += offset * (1 / (square * MathF.Sqrt(square)));
            }
            speeds[i] = speeds[i] * 0.99f + pull * time;
            points[i] += speeds[i] * time;
        }
    }

    private static void Burn(Spark[] sparks, float time)
    {
        for (int i = 0; i < sparks.Length; i++)
        {
            sparks[i].Velocity += Gravity * time;
            sparks[i].Position += sparks[i].Velocity * time;
            sparks[i].Colour = Vector4.Clamp(sparks[i].Colour * 0.9f + new Vector4(time), Vector4.Zero, Vector4.One);
            if ((sparks[i].Life -= time) < 0 || sparks[i].Position.Y < 0)
                sparks[i] = new Spark { Velocity = Vector3.Reflect(sparks[i].Velocity, Vector3.UnitY) * 0.5f, Life = 1 };
        }
    }

    private static void Walk(Span<Walker> crowd, Matrix3x2 drift)
    {
        foreach (ref Walker walker in crowd)
        {
            if (Vector2.Distance(walker.Position, walker.Goal) > 0.5f)
                walker.Velocity = Vector2.Lerp(walker.Velocity, Vector2.Normalize(walker.Goal - walker.Position), 0.1f);
            walker.Position = Vector2.Transform(walker.Position + walker.Velocity * 0.05f, drift);
        }
    }

    private static float Cast(Vector3[] corners, Vector3 origin, Vector3 direction)
    {
        float nearest = 100;
        for (int i = 0; i + 2 < corners.Length; i++)
        {
            Vector3 first = corners[i + 1] - corners[i], second = corners[i + 2] - corners[i];
            Vector3 across = Vector3.Cross(direction, second), from = origin - corners[i];
            float scale = 1 / Vector3.Dot(first, across), u = Vector3.Dot(from, across) * scale;
            if (!(u >= 0 && u <= 1))
                continue;
            Vector3 up = Vector3.Cross(from, first);
            if (Vector3.Dot(direction, up) * scale >= 0)
                nearest = MathF.Min(nearest, MathF.Abs(Vector3.Dot(second, up) * scale));
        }
        return nearest;
    }

    private static Vector3 Project(Vector3[] points, Body eye)
    {
        Matrix4x4 view = eye.World * Matrix4x4.CreateLookAt(new Vector3(0, 9, 90), eye.Position, Vector3.UnitY);
        Vector3 least = Vector3.Zero, most = Vector3.Zero;
        Vector4 total = Vector4.Zero;
        foreach (Vector3 point in points)
        {
            Vector3 turned = Vector3.Transform(point, eye.Orientation) + eye.Position;
            Vector3 placed = Vector3.Transform(turned, view);
            total += Vector4.Transform(new Vector4(point, 1), view);
            least = Vector3.Min(least, placed);
            most = Vector3.Max(most, placed);
        }
        return most - least + new Vector3(total.X, total.Y, total.Z) / total.W;
    }
}
