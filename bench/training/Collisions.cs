using System;
using System.Collections.Generic;

/// <summary>Boxes that move, and meet through a grid of lists.</summary>
internal static class Collisions
{
    private static int Main(string[] args) => Harness.Run("Collisions", args, 150, Run);

    private struct Point
    {
        public float X, Y;

        public static Point operator +(Point a, Point b) => new Point { X = a.X + b.X, Y = a.Y + b.Y };
        public static Point operator *(Point a, float k) => new Point { X = a.X * k, Y = a.Y * k };
    }

    private struct Box
    {
        public Point Min, Max;

        public bool Overlaps(Box other) =>
            Min.X < other.Max.X && Max.X > other.Min.X && Min.Y < other.Max.Y && Max.Y > other.Min.Y;
    }

    private sealed class Body
    {
        public Point Position, Velocity;
        public int Hits;

        public Box Bounds => new Box { Min = Position, Max = Position + new Point { X = 3, Y = 3 } };
    }

    private static float Clamp(float value, float low, float high) => value < low ? low : value > high ? high : value;

    private static long Run(int frames)
    {
        var rng = new Rng(7);
        var bodies = new List<Body>();
        for (int i = 0; i < 800; i++)
        {
            var position = new Point { X = rng.Next(127), Y = rng.Next(127) };
            bodies.Add(new Body { Position = position, Velocity = new Point { X = rng.Next(17) - 8, Y = rng.Next(17) - 8 } });
        }
        var grid = new List<Body>[16 * 16];
        for (int i = 0; i < grid.Length; i++)
            grid[i] = new List<Body>();
        long sum = 0;
        for (int frame = 0; frame < frames; frame++)
        {
            foreach (List<Body> cell in grid)
                cell.Clear();
            for (int i = 0; i < bodies.Count; i++)
            {
                Body body = bodies[i];
                body.Position += body.Velocity * 0.125f;
                if (body.Position.X < 0 || body.Position.X > 127)
                    body.Velocity.X = -body.Velocity.X;
                if (body.Position.Y < 0 || body.Position.Y > 127)
                    body.Velocity.Y *= -1;
                grid[(int)(Clamp(body.Position.Y, 0, 127) / 8) * 16 + (int)(Clamp(body.Position.X, 0, 127) / 8)].Add(body);
            }
            foreach (List<Body> cell in grid)
                for (int i = 0; i < cell.Count; i++)
                    for (int j = i + 1; j < cell.Count; j++)
                        if (cell[i].Bounds.Overlaps(cell[j].Bounds))
                            sum += ++cell[i].Hits + cell[j].Hits++;
        }
        return sum;
    }
}
