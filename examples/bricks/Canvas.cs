// The engine's renderer. It touches every pixel in every frame, which is why the engine is compiled natively.
using System;
using System.Numerics;

namespace Engine;

/// <summary>Red, green and blue, from 0 to 1.</summary>
public static class Colors
{
    public static readonly Vector3
        Night = Of(0x0B1020), Dusk = Of(0x1B2040), White = Of(0xF4F6FF), Steel = Of(0x3D4C73), Ice = Of(0x9DB4DA),
        Rose = Of(0xFF5C7C), Orange = Of(0xFF8F4D), Gold = Of(0xFFD254), Green = Of(0x6FDD7A), Teal = Of(0x3ED6CE),
        Blue = Of(0x54A0FF), Violet = Of(0xA57CFF);

    internal static Vector3 Of(uint pixel) => new Vector3(pixel >> 16 & 255, pixel >> 8 & 255, pixel & 255) / 255;

    internal static uint ToPixel(Vector3 color)
    {
        color = Vector3.Min(color, Vector3.One) * 255 + new Vector3(0.5f);
        return (uint)((int)color.X << 16 | (int)color.Y << 8 | (int)color.Z);
    }
}

readonly ref struct Canvas(Span<uint> pixels)
{
    public const int Width = 640, Height = 400;

    readonly Span<uint> pixels = pixels;

    // Three dots by five, from the top left.
    static ReadOnlySpan<ushort> Digits => [0x7B6F, 0x2C97, 0x73E7, 0x73CF, 0x5BC9, 0x79CF, 0x79EF, 0x7249, 0x7BEF, 0x7BCF];

    public void Clear(Vector3 top, Vector3 bottom)
    {
        for (int y = 0; y < Height; y++)
            pixels.Slice(y * Width, Width).Fill(Colors.ToPixel(Vector3.Lerp(top, bottom, (float)y / Height)));
    }

    /// <summary>A box with round, smooth corners.</summary>
    public void Fill(Box box, float rounding, Vector3 color)
    {
        Box core = box with { Reach = box.Reach - new Vector2(rounding) };
        var (left, top, right, bottom) = Clip(box);
        for (int y = top; y < bottom; y++)
            for (int x = left; x < right; x++)
            {
                var point = new Vector2(x + 0.5f, y + 0.5f);
                float cover = Math.Clamp(rounding + 0.5f - Vector2.Distance(core.Nearest(point), point), 0, 1);
                ref uint pixel = ref pixels[y * Width + x];
                pixel = Colors.ToPixel(Vector3.Lerp(Colors.Of(pixel), color, cover));
            }
    }

    /// <summary>Adds light that fades out at the radius.</summary>
    public void Glow(Vector2 center, float radius, Vector3 color)
    {
        var (left, top, right, bottom) = Clip(new Box(center, new(radius)));
        for (int y = top; y < bottom; y++)
            for (int x = left; x < right; x++)
            {
                float light = MathF.Max(0, 1 - Vector2.Distance(center, new(x + 0.5f, y + 0.5f)) / radius);
                ref uint pixel = ref pixels[y * Width + x];
                pixel = Colors.ToPixel(Colors.Of(pixel) + color * (light * light));
            }
    }

    public void Number(int number, Vector2 corner, Vector3 color)
    {
        const int Dot = 4;
        for (int place = 5; place >= 0; place--, number /= 10)
            for (int dot = 0; dot < 15; dot++)
                if ((Digits[number % 10] << dot & 1 << 14) != 0)
                    Fill(new(corner + Dot * new Vector2(4 * place + dot % 3, dot / 3), new(Dot / 2)), 1, color);
    }

    static (int Left, int Top, int Right, int Bottom) Clip(Box box)
    {
        Vector2 low = Vector2.Max(box.Center - box.Reach, Vector2.Zero);
        Vector2 high = Vector2.Min(box.Center + box.Reach + Vector2.One, new(Width, Height));
        return ((int)low.X, (int)low.Y, (int)high.X, (int)high.Y);
    }
}
