using System.Collections.Generic;

/// <summary>The game of life, and a flood fill of what it leaves.</summary>
internal static class Cells
{
    private static int Main(string[] args) => Harness.Run("Cells", args, 50, Run);

    private const int Width = 64, Height = 48;

    private static long Run(int generations)
    {
        var rng = new Rng(2);
        byte[] cells = new byte[Width * Height], next = new byte[Width * Height];
        for (int i = 0; i < cells.Length; i++)
            cells[i] = (byte)(rng.Next(3) == 0 ? 1 : 0);
        long sum = 0;
        for (int generation = 0; generation < generations; generation++)
        {
            for (int y = 0; y < Height; y++)
            {
                for (int x = 0; x < Width; x++)
                {
                    int around = Neighbours(cells, x, y);
                    next[y * Width + x] = (byte)(around == 3 || (around == 2 && cells[y * Width + x] != 0) ? 1 : 0);
                }
            }
            (cells, next) = (next, cells);
            sum = Checksum.Mix(sum, Flood(cells));
        }
        return sum;
    }

    private static int Neighbours(byte[] cells, int x, int y)
    {
        int count = 0;
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++)
                if (dx != 0 || dy != 0)
                    count += cells[(y + dy + Height) % Height * Width + (x + dx + Width) % Width];
        return count;
    }

    private static int Flood(byte[] cells)
    {
        var seen = new bool[Width, Height];
        var open = new Queue<(int X, int Y)>();
        open.Enqueue((0, 0));
        int area = 0;
        while (open.Count > 0)
        {
            (int x, int y) = open.Dequeue();
            if (x < 0 || y < 0 || x >= Width || y >= Height || seen[x, y] || cells[y * Width + x] == 1)
                continue;
            seen[x, y] = true;
            area++;
            open.Enqueue((x + 1, y));
            open.Enqueue((x - 1, y));
            open.Enqueue((x, y + 1));
            open.Enqueue((x, y - 1));
        }
        return area;
    }
}
