// target: net10.0
using System;
using System.Numerics;

/// <summary>Mixes a tone into 16-bit samples and meters them, with Vector&lt;T&gt;, which is wider on .NET.</summary>
internal static class Audio
{
    private const int Length = 4096;

    private static readonly short[] Music = new short[Length], Output = new short[Length];
    private static readonly float[] Tone = new float[Length];

    private static int Main(string[] args)
    {
        var random = new Rng(5);
        for (int i = 0; i < Length; i++)
            Music[i] = (short)(random.Next(60000) - 30000);
        return Harness.Run("Audio", args, 1500, Play);
    }

    private static long Play(int buffers)
    {
        long sum = 0;
        for (int i = 0; i < buffers; i++)
        {
            Synthesize(0.01f + i % 7 * 0.002f);
            Mix(0.5f + i % 5 * 0.125f);
            sum = Checksum.Mix(sum, Meter());
        }
        return sum;
    }

    private static void Synthesize(float pitch)
    {
        for (int at = 0; at < Length; at += Vector<float>.Count)
        {
            Vector<float> phase = Vector.ConvertToSingle(Vector<int>.Indices + new Vector<int>(at)) * pitch;
            Vector<float> triangle = Vector.Abs(phase - Vector.Floor(phase) - new Vector<float>(0.5f));
            (triangle * 16000f).CopyTo(Tone, at);
        }
    }

    private static void Mix(float gain)
    {
        for (int at = 0; at < Length; at += Vector<short>.Count)
        {
            Vector.Widen(new Vector<short>(Music, at), out Vector<int> early, out Vector<int> late);
            early = Vector.ConvertToInt32(Vector.ConvertToSingle(early) * gain + new Vector<float>(Tone, at));
            late = Vector.ConvertToInt32(Vector.ConvertToSingle(late) * gain + new Vector<float>(Tone, at + Vector<int>.Count));
            Vector.NarrowWithSaturation(early, late).CopyTo(Output, at);
        }
    }

    private static long Meter()
    {
        Vector<double> energy = Vector<double>.Zero;
        for (int at = 0; at < Length; at += Vector<short>.Count)
        {
            Vector.Widen(new Vector<short>(Output, at), out Vector<int> early, out Vector<int> late);
            Vector.Widen(Vector.ConvertToSingle(Vector.Abs(early) + Vector.Abs(late)), out var first, out var second);
            energy += first + second;
        }
        return (long)Vector.Sum(energy);
    }
}
