/// <summary>Backtracking, permutations and bit boards.</summary>
internal static class Puzzles
{
    private static int Main(string[] args) => Harness.Run("Puzzles", args, 4, Run);

    private static int Queens(int row, int size, bool[] columns, bool[] rising, bool[] falling)
    {
        if (row == size)
            return 1;
        int count = 0;
        for (int column = 0; column < size; column++)
        {
            if (columns[column] || rising[row + column] || falling[row - column + size])
                continue;
            columns[column] = rising[row + column] = falling[row - column + size] = true;
            count += Queens(row + 1, size, columns, rising, falling);
            columns[column] = rising[row + column] = falling[row - column + size] = false;
        }
        return count;
    }

    private static void Swap<T>(ref T a, ref T b)
    {
        T kept = a;
        a = b;
        b = kept;
    }

    private static int MostFlips(int[] order, int[] copy, int placed)
    {
        int most = 0;
        if (placed == order.Length)
        {
            for (int i = 0; i < order.Length; i++)
                copy[i] = order[i];
            for (; copy[0] != 0; most++)
                for (int low = 0, high = copy[0]; low < high; low++, high--)
                    Swap(ref copy[low], ref copy[high]);
        }
        for (int i = placed; i < order.Length; i++)
        {
            Swap(ref order[placed], ref order[i]);
            most = System.Math.Max(most, MostFlips(order, copy, placed + 1));
            Swap(ref order[placed], ref order[i]);
        }
        return most;
    }

    private static long Walks(ulong visited, int square, int depth)
    {
        ulong at = 1UL << square;
        ulong moves = ((at << 8) | (at >> 8) | ((at << 1) & 0xFEFEFEFEFEFEFEFE) | ((at >> 1) & 0x7F7F7F7F7F7F7F7F)) & ~visited;
        long count = depth == 0 ? 1 : 0;
        for (; depth > 0 && moves != 0; moves &= moves - 1)
        {
            int next = 0;
            while ((moves >> next & 0xFF) == 0)
                next += 8;
            while ((moves & (1UL << next)) == 0)
                next++;
            count += Walks(visited | at, next, depth - 1);
        }
        return count;
    }

    private static long Collatz(long limit)
    {
        long steps = 0;
        for (long start = 1; start < limit; start++)
            for (long n = start; n != 1; steps++)
                n = n % 2 == 0 ? n / 2 : 3 * n + 1;
        return steps;
    }

    private static int Gcd(int a, int b) => b == 0 ? a : Gcd(b, a % b);

    private static long Run(int rounds)
    {
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            sum += Queens(0, 9, new bool[9], new bool[18], new bool[18]) + Walks(0, 27, 10) + Collatz(3000);
            sum += MostFlips([0, 1, 2, 3, 4, 5, 6, 7], new int[8], 0);
            for (int i = 1; i < 20000; i++)
                sum += Gcd(i, 5040 + round);
        }
        return sum;
    }
}
