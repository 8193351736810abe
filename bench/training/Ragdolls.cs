using System;

/// <summary>Rigid bodies on joints, with the vectors, quaternions and matrices that a game writes for itself.</summary>
internal static class Ragdolls
{
    private const float Step = 1f / 60;

    private static int Main(string[] args) => Harness.Run("Ragdolls", args, 120, Fall);

    private static long Fall(int frames)
    {
        var bodies = new Body[60];
        var joints = new Joint[bodies.Length - 1];
        for (int i = 0; i < bodies.Length; i++)
        {
            bodies[i] = new Body(new Vec(i * 0.5f, 3 + i % 4 * 0.1f, i % 3 * 0.1f), i == 0 ? 0 : 1);
            if (i > 0)
                joints[i - 1] = new Joint(bodies[i - 1], bodies[i]);
        }
        long sum = 0;
        for (int frame = 0; frame < frames; frame++)
        {
            foreach (Body body in bodies)
                body.Accelerate();
            foreach (Joint joint in joints)
                joint.Prepare();
            for (int pass = 0; pass < 3; pass++)
            {
                foreach (Joint joint in joints)
                    joint.Solve();
                foreach (Body body in bodies)
                    body.Land();
            }
            for (int i = 0; i < bodies.Length; i++)
            {
                bodies[i].Move();
                sum += Touches(bodies[i], bodies[(i + 2) % bodies.Length]) ? 1 : 0;
                sum += bodies[i].Bounds(out Vec least, out Vec most) > 0.1f && least.Y < most.X ? 1 : 0;
            }
        }
        return sum;
    }

    /// <summary>Whether two capsules meet, by the nearest points of their axes.</summary>
    private static bool Touches(Body first, Body second)
    {
        Vec u = first.Facing * new Vec(0.4f, 0, 0), v = second.Facing * new Vec(0.4f, 0, 0);
        Vec apart = first.Position - second.Position;
        float a = Vec.Dot(u, u), b = Vec.Dot(u, v), c = Vec.Dot(v, v), d = Vec.Dot(u, apart), e = Vec.Dot(v, apart);
        float s = Clamp((b * e - c * d) / Math.Max(a * c - b * b, 1e-4f)), t = Clamp((b * s + e) / c);
        Vec gap = apart + u * s - v * t;
        return Vec.Dot(gap, gap) < 0.09f;
    }

    private static float Clamp(float value) => value < -1 ? -1 : value > 1 ? 1 : value;

    private sealed class Body
    {
        public readonly float Lightness;
        public Vec Position, Velocity, Spin;
        public Turn Facing = new Turn { W = 1 };
        public Mat Agility;

        public Body(Vec position, float lightness) => (Position, Lightness) = (position, lightness);

        public void Accelerate()
        {
            Velocity.Y -= 9.8f * Step * Lightness;
            Velocity *= 0.99f;
            Spin *= 0.95f;
            Mat turn = Mat.Of(Facing), own = Mat.Diagonal(new Vec(9, 4, 4) * Lightness);
            Agility = turn * own * turn.Transposed();
        }

        public void Push(in Vec arm, in Vec impulse)
        {
            Velocity += impulse * Lightness;
            Spin += Agility * Vec.Cross(arm, impulse);
        }

        public void Land()
        {
            Vec arm = Facing * new Vec(0, -0.2f, 0), up = new Vec(0, 1, 0);
            Vec speed = Velocity + Vec.Cross(Spin, arm);
            float closing = Vec.Dot(speed, up);
            if (Position.Y + arm.Y > 2 || closing > 0 || Lightness == 0)
                return;
            Vec lever = Vec.Cross(arm, up);
            float mass = 1 / (Lightness + Vec.Dot(lever, Agility * lever));
            Push(arm, up * (-closing * mass) - (speed - up * closing) * (0.2f * mass));
        }

        public void Move()
        {
            Position += Velocity * Step;
            Facing = (new Turn { X = Spin.X * Step / 2, Y = Spin.Y * Step / 2, Z = Spin.Z * Step / 2, W = 1 } * Facing)
                .Normalized();
        }

        public float Bounds(out Vec least, out Vec most)
        {
            least = most = Position;
            for (int corner = 0; corner < 4; corner++)
            {
                Vec point = Position + Facing * new Vec(0.4f, (corner & 1) * 0.4f - 0.2f, (corner & 2) * 0.2f - 0.2f);
                least = new Vec(Math.Min(least.X, point.X), Math.Min(least.Y, point.Y), Math.Min(least.Z, point.Z));
                most = new Vec(Math.Max(most.X, point.X), Math.Max(most.Y, point.Y), Math.Max(most.Z, point.Z));
            }
            Vec size = most - least;
            return size.X * size.Y + size.Y * size.Z + size.Z * size.X;
        }
    }

    private sealed class Joint
    {
        private readonly Body first, second;
        private Vec firstArm, secondArm, drift;
        private Mat mass;

        public Joint(Body first, Body second) => (this.first, this.second) = (first, second);

        public void Prepare()
        {
            firstArm = first.Facing * new Vec(0.25f, 0, 0);
            secondArm = second.Facing * new Vec(-0.25f, 0, 0);
            drift = (second.Position + secondArm - first.Position - firstArm) * (0.2f / Step);
            Mat a = Mat.Skew(firstArm), b = Mat.Skew(secondArm);
            float lightness = first.Lightness + second.Lightness;
            mass = (Mat.Diagonal(new Vec(lightness, lightness, lightness)) + a * first.Agility * a.Transposed() +
                    b * second.Agility * b.Transposed()).Inverted();
        }

        public void Solve()
        {
            Vec error = second.Velocity + Vec.Cross(second.Spin, secondArm) - first.Velocity -
                        Vec.Cross(first.Spin, firstArm);
            Vec impulse = mass * (error + drift);
            first.Push(firstArm, impulse);
            second.Push(secondArm, -impulse);
        }
    }

    private struct Vec
    {
        public float X, Y, Z;

        public Vec(float x, float y, float z) => (X, Y, Z) = (x, y, z);

        public static Vec operator +(in Vec a, in Vec b) => new Vec(a.X + b.X, a.Y + b.Y, a.Z + b.Z);

        public static Vec operator -(in Vec a, in Vec b) => new Vec(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

        public static Vec operator -(Vec a) => new Vec(-a.X, -a.Y, -a.Z);

        public static Vec operator *(Vec a, float scale) => new Vec(a.X * scale, a.Y * scale, a.Z * scale);

        public static float Dot(in Vec a, in Vec b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;

        public static Vec Cross(in Vec a, in Vec b) =>
            new Vec(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);
    }

    private struct Turn
    {
        public float X, Y, Z, W;

        public static Turn operator *(in Turn a, in Turn b) =>
            new Turn
            {
                X = a.W * b.X + a.X * b.W + a.Y * b.Z - a.Z * b.Y,
                Y = a.W * b.Y + a.Y * b.W + a.Z * b.X - a.X * b.Z,
                Z = a.W * b.Z + a.Z * b.W + a.X * b.Y - a.Y * b.X,
                W = a.W * b.W - a.X * b.X - a.Y * b.Y - a.Z * b.Z,
            };

        public static Vec operator *(in Turn turn, in Vec point)
        {
            Vec axis = new Vec(turn.X, turn.Y, turn.Z), twice = Vec.Cross(axis, point) * 2;
            return point + twice * turn.W + Vec.Cross(axis, twice);
        }

        public readonly Turn Normalized()
        {
            float scale = 1 / (float)Math.Sqrt(X * X + Y * Y + Z * Z + W * W);
            return new Turn { X = X * scale, Y = Y * scale, Z = Z * scale, W = W * scale };
        }
    }

    private struct Mat
    {
        public Vec A, B, C;

        public Mat(Vec a, Vec b, Vec c) => (A, B, C) = (a, b, c);

        public static Mat Diagonal(Vec v) => new Mat(new Vec(v.X, 0, 0), new Vec(0, v.Y, 0), new Vec(0, 0, v.Z));

        public static Mat Skew(in Vec v) => new Mat(new Vec(0, -v.Z, v.Y), new Vec(v.Z, 0, -v.X), new Vec(-v.Y, v.X, 0));

        public static Mat Of(in Turn q) =>
            new Mat(new Vec(1 - 2 * (q.Y * q.Y + q.Z * q.Z), 2 * (q.X * q.Y - q.Z * q.W), 2 * (q.X * q.Z + q.Y * q.W)),
                    new Vec(2 * (q.X * q.Y + q.Z * q.W), 1 - 2 * (q.X * q.X + q.Z * q.Z), 2 * (q.Y * q.Z - q.X * q.W)),
                    new Vec(2 * (q.X * q.Z - q.Y * q.W), 2 * (q.Y * q.Z + q.X * q.W), 1 - 2 * (q.X * q.X + q.Y * q.Y)));

        public static Mat operator +(in Mat a, in Mat b) => new Mat(a.A + b.A, a.B + b.B, a.C + b.C);

        public static Vec operator *(in Mat m, in Vec v) => new Vec(Vec.Dot(m.A, v), Vec.Dot(m.B, v), Vec.Dot(m.C, v));

        public static Mat operator *(in Mat a, in Mat b) => new Mat(b.Mix(a.A), b.Mix(a.B), b.Mix(a.C));

        public readonly Mat Transposed() =>
            new Mat(new Vec(A.X, B.X, C.X), new Vec(A.Y, B.Y, C.Y), new Vec(A.Z, B.Z, C.Z));

        public readonly Mat Inverted()
        {
            Vec a = Vec.Cross(B, C), b = Vec.Cross(C, A), c = Vec.Cross(A, B);
            float scale = 1 / Vec.Dot(A, a);
            return new Mat(a * scale, b * scale, c * scale).Transposed();
        }

        private readonly Vec Mix(in Vec weights) => A * weights.X + B * weights.Y + C * weights.Z;
    }
}
