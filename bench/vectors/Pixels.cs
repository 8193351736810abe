// target: net10.0
using System;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

/// <summary>Blends a sprite over a picture by its alpha, adds a glow, and turns RGBA into BGRA.</summary>
internal static class Pixels
{
    private static readonly byte[] Sprite = new byte[4 * 64 * 64], Picture = new byte[Sprite.Length];

    private static int Main(string[] args)
    {
        var random = new Rng(3);
        for (int i = 0; i < Sprite.Length; i++)
            Sprite[i] = (byte)random.Next(256);
        return Harness.Run("Pixels", args, 1000, Draw);
    }

    private static long Draw(int frames)
    {
        Array.Clear(Picture);
        Span<Vector128<byte>> picture = MemoryMarshal.Cast<byte, Vector128<byte>>(Picture.AsSpan());
        for (int frame = 0; frame < frames; frame++)
        {
            Blend(MemoryMarshal.Cast<byte, Vector128<byte>>(Sprite.AsSpan()), picture);
            Glow(picture, (byte)(frame % 16));
        }
        long sum = 0;
        foreach (byte channel in Picture)
            sum = Checksum.Mix(sum, channel);
        return sum;
    }

    private static Vector128<ushort> Mix(Vector128<ushort> over, Vector128<ushort> under, Vector128<ushort> alpha)
    {
        Vector128<ushort> sum = over * alpha + under * (Vector128.Create((ushort)255) - alpha) + Vector128.Create((ushort)128);
        return (sum + (sum >> 8)) >> 8;
    }

    private static void Blend(ReadOnlySpan<Vector128<byte>> sprite, Span<Vector128<byte>> picture)
    {
        Vector128<byte> alphas = Vector128.Create((byte)3, 3, 3, 3, 7, 7, 7, 7, 11, 11, 11, 11, 15, 15, 15, 15);
        for (int i = 0; i < sprite.Length; i++)
        {
            var over = Vector128.Widen(sprite[i]);
            var under = Vector128.Widen(picture[i]);
            var alpha = Vector128.Widen(Vector128.Shuffle(sprite[i], alphas));
            picture[i] = Vector128.Narrow(Mix(over.Lower, under.Lower, alpha.Lower), Mix(over.Upper, under.Upper, alpha.Upper));
        }
    }

    private static void Glow(Span<Vector128<byte>> picture, byte strength)
    {
        Vector128<byte> order = Vector128.Create((byte)2, 1, 0, 3, 6, 5, 4, 7, 10, 9, 8, 11, 14, 13, 12, 15);
        foreach (ref Vector128<byte> pixels in picture)
        {
            Vector128<byte> lit = Vector128.AddSaturate(pixels, Vector128.Create(strength));
            pixels = Vector128.Shuffle(Vector128.Max(lit, Vector128.Create((byte)16)), order);
        }
    }
}
