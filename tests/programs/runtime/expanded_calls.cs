// The calls that the importer expands in place, directly and through delegates and reflection; and the places
// where a value on the IL stack is changed before it is used.
using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static unsafe class Program
{
    enum Small : sbyte { Low = -100, High = 100 }

    [Flags]
    enum Wide : ulong { One = 1, Top = 1UL << 63 }

    interface ICounter
    {
        int Next();
    }

    struct Counter : ICounter
    {
        public int Count;
        public byte Tag;

        public int Next() => ++Count;
    }

    sealed class Secret<T>
    {
        static readonly string s_name = "hidden";
        readonly T _value;

        Secret(T value) => _value = value;

        string Describe(T value) => $"generic {value} {_value} {s_name}";

        string Describe(int value) => $"int {value}";

        static U Echo<U>(U value) => value;
    }

    static class Access<T>
    {
        [UnsafeAccessor(UnsafeAccessorKind.Constructor)]
        public static extern Secret<T> Make(T value);

        [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_value")]
        public static extern ref T Value(Secret<T> secret);

        [UnsafeAccessor(UnsafeAccessorKind.Method)]
        public static extern string Describe(Secret<T> secret, T value);

        [UnsafeAccessor(UnsafeAccessorKind.Method)]
        public static extern string Describe(Secret<T> secret, int value);

        [UnsafeAccessor(UnsafeAccessorKind.StaticMethod)]
        public static extern U Echo<U>(Secret<T>? secret, U value);

        [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_value")]
        public static extern ref T Unnamed([UnsafeAccessorType("Program+Secret`1[[!0]]")] object secret);

        [UnsafeAccessor(UnsafeAccessorKind.Method)]
        public static extern void Absent(Secret<T> secret);

        [UnsafeAccessor(UnsafeAccessorKind.StaticField)]
        public static extern ref T Missing(Secret<T> secret);
    }

    delegate int Exchanger(ref int location, int value);

    static void Show(params object?[] values) => Console.WriteLine(string.Join(" ", values));

    static void Try(Action action)
    {
        try
        {
            action();
            Show("no exception");
        }
        catch (Exception exception)
        {
            Show(exception.GetType().Name);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Hide<T>(T value) => value;

    static int Bump(ref int value) => ++value;

    static void StackedValues()
    {
        int x = Hide(1);
        Show(x + Bump(ref x) + x, x + (x = 10) + x, x++ + x++, x + Interlocked.Add(ref x, x), x);
        int* pointer = &x;
        Show(x + (*pointer = 3) + x, x + (Hide(true) ? x = 7 : 0) + x, x + (Hide(false) ? x = 9 : 0) + x);
        Counter counter = default;
        Show(First(counter, counter.Count = 5).Count, First(counter, counter.Next()).Count, counter.Count);
        byte narrow = 200;
        *(sbyte*)&narrow = -3;
        float real = 1;
        *(int*)&real += 1 << 23;
        long wide = -1;
        *(short*)&wide = 0;
        Show(narrow, real, wide);
        Counter[] first = [default], second = [default], array = first;
        array[0].Count = (array = second).Length;
        Show(first[0].Count, second[0].Count);
    }

    static Counter First(Counter counter, int ignored) => counter;

    static string Classify<T>(T value) => value switch
    {
        null => "null",
        int number => $"int {number}",
        ICounter counter => $"counter {counter.Next()} {((ICounter)value).Next()}",
        _ => $"{value.GetType().Name} {typeof(T).IsValueType} {typeof(T).IsEnum} {typeof(T).IsPrimitive}",
    };

    static bool IsSpan<T>(T value)
        where T : allows ref struct => value is not null && typeof(T).IsByRefLike;

    static void Boxes()
    {
        Show(Classify(3), Classify<int?>(4), Classify<int?>(null), Classify(new Counter()), Classify<Counter?>(new Counter()));
        Show(Classify(Small.Low), Classify("text"), Classify<string?>(null), Classify<long?>(2), IsSpan(new Span<int>()), IsSpan(1));
        Show(Hide(Small.Low).CompareTo(Small.High), Hide(Wide.Top).CompareTo(Wide.One), Hide(Small.Low).Equals(Small.Low));
        Show(Hide(Small.Low).GetHashCode(), Hide(Wide.Top).GetHashCode(), Hide(Wide.Top | Wide.One).HasFlag(Wide.Top), Wide.One.Equals(1UL));
        Show(Comparer<Small>.Default.Compare(Small.High, Small.Low), EqualityComparer<Wide>.Default.Equals(Wide.Top, Wide.Top));
        Try(() => Hide(Wide.One).HasFlag(Small.Low));
        Try(() => Hide<int?>(null).GetType());
        Try(() => Show((long)(object)Hide(1)));
    }

    static void Numbers()
    {
        foreach (ulong value in new[] { 0UL, 1UL, 0x8000_0000UL, 0xF123_4567_89AB_CDE0UL })
        {
            uint half = (uint)value;
            Show(BitOperations.LeadingZeroCount(value), BitOperations.LeadingZeroCount(half), BitOperations.TrailingZeroCount(value), BitOperations.TrailingZeroCount(half));
            Show(BitOperations.Log2(value), BitOperations.Log2(half), BitOperations.PopCount(value), BitOperations.RotateRight(half, 36), BitOperations.RotateLeft(value, -3));
            Show(BinaryPrimitives.ReverseEndianness(value), BinaryPrimitives.ReverseEndianness((short)value), Math.BigMul(value, value, out ulong low), low);
            Show(Math.Min(value, 5), Math.Max((long)value, 5), Math.Min(half, 5), Math.Max((int)half, 5), Math.Min((sbyte)value, (sbyte)5), (float)value);
        }
        Show(BitOperations.LeadingZeroCount(0u), BitOperations.RotateLeft(0x8000_0001u, 1), BinaryPrimitives.ReverseEndianness(0x0102_0304), Math.Min(uint.MaxValue, 1));
        foreach (double value in new[] { -0.5, 2.5, 3.5, -1e300, double.NaN })
            Show(Math.Round(value), Math.Truncate(value), MathF.Round((float)value), Math.Abs(value), (int)value, (ulong)value, (byte)value);
        Show(Unsafe.BitCast<long, Counter>(Hide(0x2_0000_0001L)).Tag, Unsafe.BitCast<byte, sbyte>(Hide((byte)255)), Unsafe.BitCast<float, uint>(-0f));
    }

    static void Atomics()
    {
        sbyte small = -1;
        ushort half = 65535;
        long wide = long.MaxValue;
        string text = "old";
        Show(Interlocked.Exchange(ref small, -2), Interlocked.CompareExchange(ref small, 3, -2), small, Interlocked.CompareExchange(ref half, 1, 65535), half);
        Show(Interlocked.Increment(ref wide), Interlocked.CompareExchange(ref text, "new", "old"), Volatile.Read(ref text), Volatile.Read(ref small));
        Try(() => Interlocked.Increment(ref Unsafe.NullRef<int>()));
        Try(() => Unsafe.NullRef<Counter>().Next());
    }

    static void Indirectly()
    {
        int location = 1;
        Exchanger exchange = Interlocked.Exchange;
        Func<double, double> root = Math.Sqrt;
        Func<Type> type = "text".GetType;
        Func<int> size = Unsafe.SizeOf<Guid>;
        Show(exchange(ref location, 2), location, root(9), type(), size());
        MethodInfo holds = typeof(RuntimeHelpers).GetMethod(nameof(RuntimeHelpers.IsReferenceOrContainsReferences))!;
        Show(holds.MakeGenericMethod(typeof(string)).Invoke(null, null), typeof(string).GetProperty("Chars")!.GetValue("text", [1]));
        int[,] grid = { { 1, 2 }, { 3, 4 } };
        grid.GetType().GetMethod("Set")!.Invoke(grid, [1, 0, 9]);
        Show(grid.GetType().GetMethod("Get")!.Invoke(grid, [1, 0]), typeof(int?).GetProperty("HasValue")!.GetValue(3));
        Try(() => Show(new Func<string>(Hide<string?>(null)!.Trim)));
        Try(() => Show(MemoryMarshal.GetArrayDataReference(Hide<int[]?>(null)!)));
    }

    static void Accessors()
    {
        Secret<int> secret = Access<int>.Make(4);
        Access<int>.Value(secret)++;
        Show(Describe(secret, 6), Access<int>.Echo(null, "echo"), Access<int>.Unnamed(secret), Access<string>.Describe(Access<string>.Make("s"), 1));
        Try(() => Access<int>.Absent(secret));
        Try(() => Access<int>.Missing(secret) = 0);
        Try(() => Access<int>.Value(null!) = 0);
        Try(() => Access<int>.Unnamed("text") = 0);
    }

    static string Describe<T>(Secret<T> secret, T value) => Access<T>.Describe(secret, value);

    [MethodImpl(MethodImplOptions.Synchronized)]
    static bool Locked(bool throws) => throws ? throw new InvalidOperationException() : Monitor.IsEntered(typeof(Program));

    static string Leaves(int way)
    {
        string log = "";
        for (int round = 0; round < 2; round++)
        {
            try
            {
                try
                {
                    switch (way)
                    {
                        case 0: continue;
                        case 1: goto first;
                        case 2: goto second;
                        case 3: return log + "returned";
                        case 4: throw new InvalidOperationException();
                    }
                }
                finally
                {
                    log += "inner ";
                }
                log += "after ";
            }
            catch (InvalidOperationException) when ((log += "filter ").Length > way++)
            {
                log += "caught ";
            }
            finally
            {
                log += "outer ";
            }
        }
    first:
        log += "first ";
    second:
        return log;
    }

    // Each way makes null of a variable that had already been checked.
    static int CheckedAgain(string text, int way)
    {
        int total = text.Length;
        for (int round = 0; way == 0 && round < 2; round++)
        {
            total += text.Length;
            text = Hide<string?>(null)!;
        }
        try
        {
            total += text.Length;
            if (way == 1)
            {
                text = Hide<string?>(null)!;
                throw new InvalidOperationException();
            }
        }
        catch (InvalidOperationException)
        {
            total += text.Length;
        }
        finally
        {
            if (way == 2)
                text = Hide<string?>(null)!;
        }
        total += text.Length;
        if (way == 3)
            text = Hide<string?>(null)!;
        return total + text.Length;
    }

    static void Main()
    {
        StackedValues();
        Boxes();
        Numbers();
        Atomics();
        Indirectly();
        Accessors();
        Try(() => Locked(true));
        Show(Locked(false), Monitor.IsEntered(typeof(Program)));
        for (int way = 0; way < 6; way++)
            Show(Leaves(way));
        for (int way = 0; way < 5; way++)
            Try(() => CheckedAgain("text", way));
        Try(() => Show(Hide<List<int>?>(null)!.Count));
    }
}
