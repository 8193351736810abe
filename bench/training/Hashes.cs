/// <summary>Table-driven, multiplying and rotating hashes of a buffer.</summary>
internal static class Hashes
{
    private static int Main(string[] args) => Harness.Run("Hashes", args, 120, Run);

    private static readonly uint[] Table = new uint[256];
    private static ulong state;

    private static long Run(int rounds)
    {
        for (uint i = 0; i < 256; i++)
        {
            uint entry = i;
            for (int bit = 0; bit < 8; bit++)
                entry = (entry & 1) != 0 ? 0xEDB88320 ^ (entry >> 1) : entry >> 1;
            Table[i] = entry;
        }
        state = 88172645463325252;
        var data = new byte[4096];
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            for (int i = 0; i < data.Length; i++)
                data[i] = (byte)(Shuffle() >> 24);
            sum = Checksum.Mix(sum, Crc(data) + (long)(Fnv(data) >> 33) + Mixer(data) + Adler(data));
        }
        return sum;
    }

    private static ulong Shuffle()
    {
        state ^= state << 13;
        state ^= state >> 7;
        return state ^= state << 17;
    }

    private static uint Crc(byte[] data)
    {
        uint crc = ~0u;
        foreach (byte b in data)
            crc = Table[(crc ^ b) & 0xFF] ^ (crc >> 8);
        return ~crc;
    }

    private static ulong Fnv(byte[] data)
    {
        ulong hash = 14695981039346656037;
        for (int i = 0; i < data.Length; i++)
            hash = (hash ^ data[i]) * 1099511628211;
        return hash;
    }

    private static int Adler(byte[] data)
    {
        int low = 1, high = 0;
        foreach (byte b in data)
        {
            low = (low + b) % 65521;
            high = (high + low) % 65521;
        }
        return high << 15 | low;
    }

    private static uint Rotate(uint x, int count) => (x << count) | (x >> (32 - count));

    private static uint Mixer(byte[] data)
    {
        uint a = 1, b = 2, c = 3, d = 4;
        for (int i = 0; i + 3 < data.Length; i += 4)
        {
            uint word = (uint)(data[i] | data[i + 1] << 8 | data[i + 2] << 16 | data[i + 3] << 24);
            uint t = Rotate(a, 5) + ((b & c) | (~b & d)) + word + 0x5A827999;
            d = c;
            c = Rotate(b, 30) ^ (t >> 3);
            b = a;
            a = t;
        }
        return a ^ b ^ c ^ d;
    }
}
