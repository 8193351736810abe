// target: net10.0
// package: BCnEncoder.Net 2.3.0
using BCnEncoder.Encoder;
using BCnEncoder.Shared;

/// <summary>Compresses a sprite sheet for the GPU: searches over small structs of bytes and floats.</summary>
internal static class Sprites
{
    private const int Width = 128;

    private static int Main(string[] args) => Harness.Run("Sprites", args, 16, Compress);

    private static long Compress(int rows)
    {
        var rng = new Rng(14);
        byte[] pixels = new byte[Width * rows * 4 * 4];
        for (int i = 0; i < pixels.Length; i++)
            pixels[i] = (byte)(i % 4 * 40 + i / 9 % 70 + rng.Next(40));
        var encoder = new BcEncoder(CompressionFormat.Bc3);
        encoder.Options.IsParallel = false;
        encoder.OutputOptions.GenerateMipMaps = false;
        return encoder.EncodeToRawBytes(pixels, Width, rows * 4, PixelFormat.Rgba32)[0].Length;
    }
}
