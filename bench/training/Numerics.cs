using System;

/// <summary>A fractal, a Fourier transform and a relaxation, in doubles.</summary>
internal static class Numerics
{
    private static int Main(string[] args) => Harness.Run("Numerics", args, 12, Run);

    private static int Escapes(double re, double im)
    {
        double x = 0, y = 0;
        int steps = 0;
        for (; steps < 60 && x * x + y * y <= 4; steps++)
            (x, y) = (x * x - y * y + re, 2 * x * y + im);
        return steps;
    }

    private static void Transform(double[] re, double[] im)
    {
        for (int size = re.Length; size > 1; size >>= 1)
        {
            for (int k = 0; k < size / 2; k++)
            {
                double cos = Math.Cos(2 * Math.PI * k / size), sin = -Math.Sin(2 * Math.PI * k / size);
                for (int i = k; i < re.Length; i += size)
                {
                    int j = i + size / 2;
                    double dr = re[i] - re[j], di = im[i] - im[j];
                    re[i] += re[j];
                    im[i] += im[j];
                    re[j] = dr * cos - di * sin;
                    im[j] = dr * sin + di * cos;
                }
            }
        }
    }

    private static void Relax(double[] field, int side)
    {
        for (int y = 1; y < side - 1; y++)
            for (int i = y * side + 1; i < (y + 1) * side - 1; i++)
                field[i] = 0.25 * (field[i - 1] + field[i + 1] + field[i - side] + field[i + side]) + 1.0 / (i + y + 1);
    }

    private static long Run(int rounds)
    {
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            double[] re = new double[4096], im = new double[4096];
            for (int i = 0; i < re.Length; i++)
                re[i] = Escapes(i % 64 / 24.0 - 2, i / 64 / 32.0 - 1);
            Transform(re, im);
            Transform(im, re);
            for (int pass = 0; pass < 12; pass++)
                Relax(re, 64);
            sum = Checksum.Mix(sum, (long)re[2000]);
        }
        return sum;
    }
}
