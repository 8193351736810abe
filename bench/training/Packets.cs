using System;

/// <summary>Packing state into bytes and bits, compressing it, and reading it back.</summary>
internal static class Packets
{
    private static int Main(string[] args) => Harness.Run("Packets", args, 60, Run);

    private sealed class Stream
    {
        public byte[] Bytes = new byte[64];
        public int Position;
        private ulong bits;
        private int bitCount;

        public void Write(byte value)
        {
            if (Position == Bytes.Length)
                Array.Resize(ref Bytes, Position * 2);
            Bytes[Position++] = value;
        }

        public void WriteShort(short value)
        {
            Write((byte)value);
            Write((byte)(value >> 8));
        }

        public void WriteNumber(int value)
        {
            uint rest = (uint)(value << 1 ^ value >> 31);
            for (; rest >= 0x80; rest >>= 7)
                Write((byte)(rest | 0x80));
            Write((byte)rest);
        }

        public void WriteBits(uint value, int count)
        {
            bits |= (ulong)(value & ((1u << count) - 1)) << bitCount;
            for (bitCount += count; bitCount >= 8; bitCount -= 8, bits >>= 8)
                Write((byte)bits);
        }

        public short ReadShort() => (short)(Bytes[Position++] | Bytes[Position++] << 8);

        public int ReadNumber()
        {
            int value = 0, shift = 0;
            byte next;
            do
            {
                next = Bytes[Position++];
                value |= (next & 0x7F) << shift;
                shift += 7;
            }
            while (next >= 0x80);
            return (int)((uint)value >> 1) ^ -(value & 1);
        }
    }

    private static int Compress(byte[] data, int length)
    {
        var output = new Stream();
        var latest = new ushort[1024];
        for (int at = 0; at < length - 3;)
        {
            int hash = (data[at] * 33 + data[at + 1]) & 1023, from = latest[hash], match = 0;
            latest[hash] = (ushort)at;
            while (from < at && match < 15 && at + match < length && data[from + match] == data[at + match])
                match++;
            output.WriteBits(match >= 2 ? (uint)(match << 1 | 1) : (uint)data[at] << 1, match >= 2 ? 17 : 9);
            at += match >= 2 ? match : 1;
        }
        return output.Position;
    }

    private static long Run(int rounds)
    {
        var rng = new Rng(12);
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            var stream = new Stream();
            for (int i = 0; i < 4000; i++)
            {
                stream.WriteNumber(rng.Next(40) * 100 - 2000);
                stream.WriteShort((short)(i & 7));
            }
            sum += Compress(stream.Bytes, stream.Position);
            stream.Position = 0;
            for (int i = 0; i < 4000; i++)
                sum = Checksum.Mix(sum, stream.ReadNumber() + stream.ReadShort());
        }
        return sum;
    }
}
