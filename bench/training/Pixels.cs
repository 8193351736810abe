using System;

/// <summary>Drawing lines and triangles, blending and blurring, in a buffer of integers.</summary>
internal static class Pixels
{
    private static int Main(string[] args) => Harness.Run("Pixels", args, 12, Run);

    private const int Side = 128;

    private struct Colour(int r, int g, int b)
    {
        public byte R = (byte)r, G = (byte)g, B = (byte)b, A = 255;
    }

    private sealed class Canvas
    {
        public readonly Colour[] Pixels = new Colour[Side * Side];
        public readonly short[] Depth = new short[Side * Side];
        public int Width = Side;

        public ref Colour this[int x, int y] => ref Pixels[y * Width + x];

        public void Blend(int x, int y, Colour colour, int alpha)
        {
            ref Colour under = ref this[x, y];
            under.R = (byte)((colour.R * alpha + under.R * (255 - alpha)) / 255);
            under.G = (byte)((colour.G * alpha + under.G * (255 - alpha)) >> 8);
            under.B = (byte)Math.Min(255, under.B + colour.B);
        }

        public void Line(int x, int y, int toX, int toY, Colour colour)
        {
            int dx = Math.Abs(toX - x), dy = -Math.Abs(toY - y), stepX = x < toX ? 1 : -1, stepY = y < toY ? 1 : -1;
            for (int error = dx + dy; x != toX || y != toY;)
            {
                this[x, y] = colour;
                int twice = 2 * error;
                if (twice >= dy)
                    (error, x) = (error + dy, x + stepX);
                if (twice <= dx)
                    (error, y) = (error + dx, y + stepY);
            }
        }

        public void Triangle(int left, int top, int size, short depth)
        {
            for (int y = top; y < top + size; y++)
            {
                for (int x = left; x < left + size; x++)
                {
                    if ((x - left) * size - (y - top) * size > 0 || Depth[y * Width + x] > depth)
                        continue;
                    Depth[y * Width + x] = depth;
                    Blend(x, y, new Colour(x, y, depth), 100);
                }
            }
        }
    }

    private static long Run(int frames)
    {
        var rng = new Rng(19);
        var canvas = new Canvas();
        long sum = 0;
        for (int frame = 0; frame < frames; frame++)
        {
            Array.Clear(canvas.Depth, 0, canvas.Depth.Length);
            for (int i = 0; i < 100; i++)
            {
                canvas.Triangle(rng.Next(96), rng.Next(96), 32, (short)(i + rng.Next(30)));
                for (int j = 0; j < 6; j++)
                    canvas.Line(rng.Next(Side), rng.Next(Side), rng.Next(Side), rng.Next(Side), new Colour(i, j, 9));
            }
            for (int y = 1; y < Side - 1; y++)
                for (int x = 1; x < Side - 1; x++)
                    sum += (canvas[x - 1, y].R + 2 * canvas[x, y].G + canvas[x, y + 1].B) / 4;
        }
        return sum;
    }
}
