/// <summary>Products of rectangular, jagged and flat matrices.</summary>
internal static class Matrices
{
    private static int Main(string[] args) => Harness.Run("Matrices", args, 12, Run);

    private static long Run(int rounds)
    {
        const int N = 48;
        var rng = new Rng(1);
        double[,] a = new double[N, N], b = new double[N, N];
        var rows = new int[N][];
        var flat = new float[N * N];
        for (int i = 0; i < N; i++)
        {
            rows[i] = new int[N];
            for (int j = 0; j < N; j++)
                flat[i * N + j] = (float)(a[i, j] = b[j, i] = rows[i][j] = rng.Next(9));
        }
        long sum = 0;
        for (int round = 0; round < rounds; round++)
            sum = Checksum.MixReal(sum, Rectangular(a, b) + Jagged(rows) + Flat(flat, N));
        return sum;
    }

    private static double Rectangular(double[,] a, double[,] b)
    {
        var c = new double[a.GetLength(0), b.GetLength(1)];
        for (int i = 0; i < a.GetLength(0); i++)
            for (int j = 0; j < b.GetLength(1); j++)
                for (int k = 0; k < a.GetLength(1); k++)
                    c[i, j] += a[i, k] * b[k, j];
        return c[3, 5];
    }

    private static int Jagged(int[][] a)
    {
        int digest = 0;
        for (int i = 0; i < a.Length; i++)
        {
            for (int j = 0; j < a.Length; j++)
            {
                int cell = 0;
                for (int k = 0; k < a[i].Length; k++)
                    cell += a[i][k] * a[k][j];
                digest ^= cell;
            }
        }
        return digest;
    }

    private static float Flat(float[] a, int n)
    {
        var c = new float[n * n];
        for (int i = 0; i < n; i++)
            for (int k = 0; k < n; k++)
                for (int j = 0; j < n; j++)
                    c[i * n + j] += a[i * n + k] * a[k * n + j];
        return c[n + 1];
    }
}
