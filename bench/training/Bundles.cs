// target: net10.0
// package: ZstdSharp.Port 0.8.8
using ZstdSharp;

/// <summary>Compresses a bundle with Zstandard: bit streams and hash chains through pointers.</summary>
internal static class Bundles
{
    private static int Main(string[] args) => Harness.Run("Bundles", args, 400_000, Pack);

    private static long Pack(int size)
    {
        var rng = new Rng(7);
        byte[] bundle = new byte[size];
        for (int i = 0, distance = 0; i < size; i++)
        {
            if (rng.Next(9) == 0)
                distance = rng.Next(3) == 0 ? 0 : rng.Next(i % 5000 + 1);
            bundle[i] = distance > 0 ? bundle[i - distance] : (byte)(rng.Next(8) * rng.Next(12));
        }
        long sum = 0;
        using var decompressor = new Decompressor();
        for (int level = 1; level <= 5; level += 2)
        {
            using var compressor = new Compressor(level);
            byte[] packed = compressor.Wrap(bundle).ToArray();
            sum = Checksum.Mix(sum, decompressor.Unwrap(packed).Length);
        }
        return sum;
    }
}
