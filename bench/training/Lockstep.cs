/// <summary>A flock in fixed-point numbers, as a networked game keeps them.</summary>
internal static class Lockstep
{
    private static int Main(string[] args) => Harness.Run("Lockstep", args, 25, Run);

    private readonly struct Fixed(long raw)
    {
        public readonly long Raw = raw;

        public static implicit operator Fixed(int value) => new Fixed((long)value << 16);
        public static Fixed operator +(Fixed a, Fixed b) => new Fixed(a.Raw + b.Raw);
        public static Fixed operator -(Fixed a, Fixed b) => new Fixed(a.Raw - b.Raw);
        public static Fixed operator *(Fixed a, Fixed b) => new Fixed(a.Raw * b.Raw >> 16);
        public static Fixed operator /(Fixed a, Fixed b) => new Fixed((a.Raw << 16) / b.Raw);
        public static bool operator <(Fixed a, Fixed b) => a.Raw < b.Raw;
        public static bool operator >(Fixed a, Fixed b) => a.Raw > b.Raw;

        public Fixed Root()
        {
            long rest = Raw << 16, root = 0;
            for (long bit = 1L << 46; bit != 0; bit >>= 2)
            {
                bool fits = rest >= root + bit;
                rest -= fits ? root + bit : 0;
                root = (root >> 1) + (fits ? bit : 0);
            }
            return new Fixed(root);
        }
    }

    private struct Bird
    {
        public Fixed X, Y, SpeedX, SpeedY;
    }

    private static long Run(int frames)
    {
        var rng = new Rng(17);
        var birds = new Bird[200];
        for (int i = 0; i < birds.Length; i++)
            birds[i] = new Bird { X = rng.Next(200), Y = rng.Next(200), SpeedX = 1 };
        long sum = 0;
        for (int frame = 0; frame < frames; frame++)
        {
            for (int i = 0; i < birds.Length; i++)
            {
                ref Bird bird = ref birds[i];
                for (int j = 0; j < birds.Length; j++)
                {
                    Fixed dx = birds[j].X - bird.X, dy = birds[j].Y - bird.Y, square = dx * dx + dy * dy;
                    if (i == j || square > 200)
                        continue;
                    Fixed distance = square.Root() + 1;
                    bird.SpeedX -= dx / distance / 8;
                    bird.SpeedY -= dy / distance / 8;
                }
                bird.X += bird.SpeedX + (100 - bird.X) / 32;
                bird.Y += bird.SpeedY + (100 - bird.Y) / 32;
                sum = Checksum.Mix(sum, bird.X.Raw);
            }
        }
        return sum;
    }
}
