// target: net10.0
// package: Concentus 2.2.3
using System;
using Concentus;
using Concentus.Enums;

/// <summary>Encodes and decodes voice chat with Opus: fixed-point signal processing.</summary>
internal static class Voices
{
    private const int Samples = 960;

    private static int Main(string[] args) => Harness.Run("Voices", args, 30, Talk);

    private static long Talk(int frames)
    {
        OpusCodecFactory.AttemptToUseNativeLibrary = false;
        using IOpusEncoder encoder = OpusCodecFactory.CreateEncoder(48000, 1, OpusApplication.OPUS_APPLICATION_VOIP);
        using IOpusDecoder decoder = OpusCodecFactory.CreateDecoder(48000, 1);
        encoder.Bitrate = 28000;
        var rng = new Rng(8);
        short[] sound = new short[Samples];
        byte[] packet = new byte[1275];
        long sum = 0;
        for (int frame = 0; frame < frames; frame++)
        {
            for (int i = 0; i < Samples; i++)
                sound[i] = (short)(i * (frame % 5 + 3) % 400 * 20 + rng.Next(900) - 4400);
            int size = encoder.Encode(sound, Samples, packet, packet.Length);
            decoder.Decode(packet.AsSpan(0, size), sound, Samples);
            sum = Checksum.Mix(sum, size + sound[7]);
        }
        return sum;
    }
}
