using System;

/// <summary>A ray tracer over spheres, with a struct of doubles.</summary>
internal static class Rays
{
    private static int Main(string[] args) => Harness.Run("Rays", args, 3, Run);

    private struct Vec(double x, double y, double z)
    {
        public double X = x, Y = y, Z = z;

        public static Vec operator +(Vec a, Vec b) => new Vec(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Vec operator -(Vec a, Vec b) => new Vec(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        public static Vec operator *(double k, Vec a) => new Vec(k * a.X, k * a.Y, k * a.Z);
        public double Dot(in Vec b) => X * b.X + Y * b.Y + Z * b.Z;
        public Vec Unit() => 1 / Math.Sqrt(Dot(this)) * this;
    }

    private sealed class Ball
    {
        public Vec Centre;
        public double Radius, Shine;

        public bool Hit(Vec from, Vec along, out double distance)
        {
            Vec offset = Centre - from;
            double middle = offset.Dot(along);
            double gap = Radius * Radius - offset.Dot(offset) + middle * middle;
            distance = gap < 0 ? 0 : middle - Math.Sqrt(gap);
            return distance > 1e-6;
        }
    }

    private static double Trace(Ball[] balls, Vec from, Vec along, int depth)
    {
        Ball nearest = null;
        double least = double.MaxValue;
        foreach (Ball ball in balls)
            if (ball.Hit(from, along, out double distance) && distance < least)
                (nearest, least) = (ball, distance);
        if (nearest == null)
            return Math.Abs(along.Y) * 0.5;
        Vec point = from + least * along, normal = (point - nearest.Centre).Unit();
        double light = Math.Max(0, normal.Dot(new Vec(0.6, 0.8, 0)));
        if (depth == 0)
            return light;
        return light + nearest.Shine * Trace(balls, point, along - 2 * along.Dot(normal) * normal, depth - 1);
    }

    private static long Run(int frames)
    {
        var rng = new Rng(6);
        var balls = new Ball[12];
        for (int i = 0; i < balls.Length; i++)
            balls[i] = new Ball { Centre = new Vec(rng.Next(12) - 6, rng.Next(8) - 4, 8 + rng.Next(6)), Radius = 1.5, Shine = 0.5 };
        long sum = 0;
        for (int frame = 0; frame < frames; frame++)
            for (int y = 0; y < 120; y++)
                for (int x = 0; x < 160; x++)
                    sum += (int)(100 * Trace(balls, new Vec(frame, 0, 0), new Vec(x / 160.0 - 0.5, y / 120.0 - 0.5, 1).Unit(), 3));
        return sum;
    }
}
