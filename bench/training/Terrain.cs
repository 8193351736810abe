using System;

/// <summary>Layered gradient noise, eased and sampled, in floats.</summary>
internal static class Terrain
{
    private static int Main(string[] args) => Harness.Run("Terrain", args, 6, Run);

    private static readonly int[] Order = new int[512];

    private static float Fade(float t) => t * t * t * (t * (t * 6 - 15) + 10);
    private static float Lerp(float a, float b, float t) => a + (b - a) * t;
    private static int Floor(float x) => x >= 0 ? (int)x : (int)x - 1;
    private static float Slope(int hash, float x, float y) => ((hash & 1) == 0 ? x : -x) + ((hash & 2) == 0 ? y : -y);

    private static float Noise(float x, float y)
    {
        int column = Floor(x), row = Floor(y);
        x -= column;
        y -= row;
        int a = Order[column & 255] + (row & 255), b = Order[(column & 255) + 1] + (row & 255);
        float u = Fade(x);
        float near = Lerp(Slope(Order[a], x, y), Slope(Order[b], x - 1, y), u);
        float far = Lerp(Slope(Order[a + 1], x, y - 1), Slope(Order[b + 1], x - 1, y - 1), u);
        return Lerp(near, far, Fade(y));
    }

    private static long Run(int rounds)
    {
        var rng = new Rng(11);
        for (int i = 0; i < 256; i++)
            Order[i] = Order[i + 256] = rng.Next(255);
        var heights = new float[96, 96];
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            for (int y = 0; y < 96; y++)
            {
                for (int x = 0; x < 96; x++)
                {
                    float height = 0, strength = 1, scale = 1f / 4;
                    for (int octave = 0; octave < 4; octave++, strength *= 0.5f, scale *= 2)
                        height += strength * Noise(x * scale + round, y * scale);
                    heights[x, y] = height;
                    if (x > 0 && y > 0 && Math.Abs(height - heights[x - 1, y]) + Math.Abs(height - heights[x, y - 1]) > 0.3f)
                        sum++;
                }
            }
        }
        return sum;
    }
}
