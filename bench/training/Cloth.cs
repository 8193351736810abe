using System;

/// <summary>Points on springs, as objects with float fields and as parallel arrays.</summary>
internal static class Cloth
{
    private static int Main(string[] args) => Harness.Run("Cloth", args, 100, Run);

    private sealed class Knot
    {
        public float X, Y, OldX, OldY;
        public bool Pinned;
    }

    private sealed class Thread(Knot a, Knot b)
    {
        public void Pull(float rest)
        {
            float dx = b.X - a.X, dy = b.Y - a.Y;
            float length = (float)Math.Sqrt(dx * dx + dy * dy), share = (length - rest) / length * 0.5f;
            if (!a.Pinned)
            {
                a.X += dx * share;
                a.Y += dy * share;
            }
            b.X -= dx * share;
            b.Y -= dy * share;
        }
    }

    private sealed class Dust
    {
        private readonly float[] x = new float[2000], speed = new float[2000], life = new float[2000];
        public int Reborn;

        public void Update(float seconds)
        {
            for (int i = 0; i < x.Length; i++)
            {
                speed[i] -= 8 * seconds;
                x[i] += speed[i] * seconds;
                life[i] -= seconds;
                if (life[i] < 0)
                    (x[i], speed[i], life[i]) = (0, i & 15, 1 + Reborn++ % 3);
            }
        }
    }

    private static long Run(int frames)
    {
        const int Side = 24;
        var knots = new Knot[Side * Side];
        var threads = new Thread[2 * (knots.Length - Side)];
        for (int i = 0; i < knots.Length; i++)
        {
            knots[i] = new Knot { X = i % Side, OldX = i % Side, Y = i / Side, OldY = i / Side, Pinned = i < Side };
            if (i < Side)
                continue;
            threads[2 * (i - Side)] = new Thread(knots[i - Side], knots[i]);
            threads[2 * (i - Side) + 1] = new Thread(knots[i % Side == 0 ? i - Side : i - 1], knots[i]);
        }
        var dust = new Dust();
        for (int frame = 0; frame < frames; frame++)
        {
            foreach (Knot knot in knots)
            {
                if (knot.Pinned)
                    continue;
                float x = knot.X, y = knot.Y;
                knot.X += (x - knot.OldX) * 0.9f;
                knot.Y += (y - knot.OldY) * 0.9f + 0.001f;
                knot.OldX = x;
                knot.OldY = y;
            }
            for (int pass = 0; pass < 3; pass++)
                foreach (Thread thread in threads)
                    thread.Pull(1);
            dust.Update(0.125f);
        }
        return dust.Reborn + (long)knots[knots.Length - 1].Y;
    }
}
