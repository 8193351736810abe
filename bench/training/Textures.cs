// target: net10.0
// package: StbImageSharp 2.30.16
// package: StbImageWriteSharp 1.16.7
using System.IO;
using StbImageSharp;
using StbImageWriteSharp;

/// <summary>Saves and loads an image as JPEG and PNG, with pointer code that was ported from C.</summary>
internal static class Textures
{
    private const int Width = 256;

    private static int Main(string[] args) => Harness.Run("Textures", args, 256, Convert);

    private static long Convert(int height)
    {
        var rng = new Rng(6);
        byte[] pixels = new byte[Width * height * 3];
        for (int i = 0; i < pixels.Length; i++)
            pixels[i] = (byte)(i % (Width * 3) / 5 + i / 1500 + rng.Next(6));
        using MemoryStream jpeg = new(), png = new();
        var writer = new ImageWriter();
        writer.WriteJpg(pixels, Width, height, StbImageWriteSharp.ColorComponents.RedGreenBlue, jpeg, 85);
        writer.WritePng(pixels, Width, height / 4 + 1, StbImageWriteSharp.ColorComponents.RedGreenBlue, png);
        return Checksum.Mix(ImageResult.FromMemory(jpeg.ToArray()).Data[99], ImageResult.FromMemory(png.ToArray()).Data[99]);
    }
}
