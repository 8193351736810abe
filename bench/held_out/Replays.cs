// target: net10.0
// package: Snappier 1.3.2
using Snappier;

/// <summary>Compresses a replay with Snappy, and expands it.</summary>
internal static class Replays
{
    private static int Main(string[] args) => Harness.Run("Replays", args, 30, Record);

    private static long Record(int rounds)
    {
        var rng = new Rng(16);
        byte[] replay = new byte[200_000];
        for (int i = 0; i < replay.Length; i++)
            replay[i] = i < 64 || rng.Next(12) == 0 ? (byte)rng.Next(256) : replay[i - 64];
        long sum = 0;
        for (int i = 0; i < rounds; i++)
            sum = Checksum.Mix(sum, Snappy.DecompressToArray(Snappy.CompressToArray(replay))[i * 1000]);
        return sum;
    }
}
