// The class library's wide numbers, dates and identifiers.
using System;
using System.Globalization;
using System.Linq;
using System.Numerics;

static class Program
{
    static void Main()
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        Console.WriteLine($"{1m / 3m} {decimal.MaxValue / 7.7m} {Math.Round(2.345m, 2)} {1.10m * 2.50m} {(decimal)0.1f} {(double)1e-20m} {10.5m % 0.4m}");
        try { Console.WriteLine(decimal.MaxValue + decimal.Parse("1")); }
        catch (OverflowException exception) { Console.WriteLine(exception.Message); }

        BigInteger factorial = Enumerable.Range(1, 300).Aggregate(BigInteger.One, (product, i) => product * i);
        BigInteger prime = BigInteger.Pow(2, 521) - 1;
        Console.WriteLine($"{factorial.ToString().Sum(digit => digit - '0')} {factorial * factorial % prime} {BigInteger.ModPow(3, prime - 1, prime)}");
        Console.WriteLine($"{BigInteger.GreatestCommonDivisor(factorial, BigInteger.Parse("123456789012345678901234567890"))} {-prime >> 500:X} {(double)prime}");
        Console.WriteLine($"{Int128.MaxValue / 1_000_003} {(UInt128)ulong.MaxValue * ulong.MaxValue} {(Half)0.1} {Half.MaxValue} {Complex.Sqrt(new Complex(-3, 4))}");
        Console.WriteLine($"{Math.SinCos(1)} {MathF.SinCos(1)} {Math.Pow(-8, 1.0 / 3)} {Math.Cbrt(27)} {Math.Truncate(-2.7)} {MathF.Atan2(-0f, -1)} {Math.Log(8, 2)}");

        var leap = new DateTime(2024, 2, 29, 23, 59, 59, 999, DateTimeKind.Utc);
        Console.WriteLine($"{leap.AddYears(1):O} {leap.AddMilliseconds(1):R} {ISOWeek.GetWeekOfYear(leap)} {leap - DateTime.UnixEpoch} {DateOnly.FromDateTime(leap).DayNumber}");
        DateTimeOffset offset = DateTimeOffset.Parse("2001-09-09T03:46:40+02:00");
        Console.WriteLine($"{offset.ToUnixTimeSeconds()} {offset.ToOffset(TimeSpan.FromHours(-9.5))} {TimeSpan.Parse("1.02:03:04.5") * 2.5:g} {DateTime.UtcNow.Year > 2020}");

        var guid = Guid.Parse("00112233-4455-6677-8899-aabbccddeeff");
        Console.WriteLine($"{guid:B} {Convert.ToHexString(guid.ToByteArray())} {guid.GetHashCode()} {Guid.NewGuid().Version} {Guid.NewGuid() == Guid.NewGuid()}");
        var random = new Random(12);
        Console.WriteLine($"{random.Next()} {random.NextDouble()} {new Version("1.2.3") < new Version("1.10")} {new Uri(new Uri("https://example.com/a/b"), "../ü?q=1").AbsoluteUri}");
    }
}
