// What recent versions of C# ask of a runtime.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Diagnostics.CodeAnalysis;
using System.Globalization;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

[InlineArray(3)] struct Three<T> { T element; }
interface ISink { void Put(int value); int Total { get; } }
ref struct SpanSink(Span<int> room) : ISink, IDisposable
{
    readonly Span<int> room = room;
    int used;
    public void Put(int value) => room[used++] = value;
    public readonly int Total { get { int sum = 0; foreach (int x in room[..used]) sum += x; return sum; } }
    public readonly void Dispose() => Console.WriteLine($"disposed after {used}");
}
struct PlainSink : ISink { public int Total { get; private set; } public void Put(int value) => Total += value; }
ref struct Holder<T> where T : allows ref struct { public T Value; }
ref struct Slot<T>(ref T place) { public ref T Place = ref place; public readonly bool IsEmpty => Unsafe.IsNullRef(ref Place); }
struct Owner { int inner; [UnscopedRef] public ref int Inner => ref inner; }
interface IHasSlot { [UnscopedRef] ref int Slot { get; } }
struct Slotted : IHasSlot { public int Value; [UnscopedRef] public ref int Slot => ref Value; }

interface IShape<TSelf> where TSelf : IShape<TSelf>
{
    static abstract string Name { get; }
    static virtual string Describe() => $"a {TSelf.Name}";
    static virtual string Convert<T>(T value) => $"{TSelf.Name} of {typeof(T).Name}";
    static abstract TSelf operator +(TSelf a, TSelf b);
    static virtual TSelf operator checked +(TSelf a, TSelf b) => throw new OverflowException("default");
    static abstract implicit operator TSelf(int size);
}
record struct Circle(int Size) : IShape<Circle>
{
    public static string Name => "circle";
    public static Circle operator +(Circle a, Circle b) => a with { Size = a.Size + b.Size };
    public static implicit operator Circle(int size) => new(size);
}
record Box<T>(int Size) : IShape<Box<T>>
{
    static string IShape<Box<T>>.Name => $"box<{typeof(T).Name}>";
    static string IShape<Box<T>>.Convert<U>(U value) => $"{typeof(T).Name}/{value}";
    public static Box<T> operator +(Box<T> a, Box<T> b) => new(a.Size * b.Size);
    public static Box<T> operator checked +(Box<T> a, Box<T> b) => new(-1);
    public static implicit operator Box<T>(int size) => new(size);
}

abstract record Animal(string Name) { public abstract Animal Young(); public virtual object Tag => "animal"; }
record Dog(string Name, int Tricks) : Animal(Name) { public override Dog Young() => new(Name + " junior", 0); public override string Tag => "dog"; }
sealed record Puppy(string Name) : Dog(Name, 0) { public override Puppy Young() => this; }
struct Defaulted { public int Value = 7; public Defaulted() { } }
class Settings { public required string Name { get; init; } public int Level { get; set => field = Math.Clamp(value, 0, 9); } public Settings Next; }
class Tally { public int Count; public void operator +=(int n) => Count += n; public void operator ++() => Count *= 2; }
[AttributeUsage(AttributeTargets.All)] class KindAttribute<T>(T value) : Attribute { public T Value => value; }
[CollectionBuilder(typeof(Bag), nameof(Make))]
[Kind<long>(5)] class Bag(int[] items) : IEnumerable<int>
{
    public static Bag Make(ReadOnlySpan<int> items) => new(items.ToArray());
    public IEnumerator<int> GetEnumerator() => ((IEnumerable<int>)items).GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => items.GetEnumerator();
}
[InterpolatedStringHandler]
ref struct Quiet
{
    public string Text = "";
    public Quiet(int length, int holes, bool enabled, out bool wanted) => wanted = enabled;
    public void AppendLiteral(string text) => Text += text;
    public void AppendFormatted<T>(T value) where T : allows ref struct => Text += typeof(T).Name;
}
static class Extensions
{
    extension<T>(IEnumerable<T> items) where T : INumber<T> { public T Product => items.Aggregate(T.One, (a, b) => a * b); public static T[] Twice(T value) => [value, value]; }
    extension(ref int number) { public void Bump() => number++; }
    public static IEnumerator<int> GetEnumerator(this Range range) { for (int i = range.Start.Value; i < range.End.Value; i++) yield return i; }
}
class Resource(string name) : IAsyncDisposable { public async ValueTask DisposeAsync() { await Task.Yield(); Console.WriteLine($"closed {name}"); } }

static class Program
{
    [ModuleInitializer] internal static void Start() => Console.WriteLine("module");

    static void Show<T>(Func<T> test)
    {
        try { Console.WriteLine(test()); }
        catch (Exception error) { Console.WriteLine($"{error.GetType().Name}: {error.Message}"); }
    }

    static int Fill<T>(ref T sink) where T : ISink, allows ref struct { for (int i = 1; i < 4; i++) sink.Put(i); T copy = sink; copy.Put(100); return sink.Total; }
    static void Use<T>(T thing) where T : IDisposable, allows ref struct { using (thing) Console.WriteLine($"{typeof(T).IsByRefLike} {Unsafe.SizeOf<T>()} {thing is null} {RuntimeHelpers.IsReferenceOrContainsReferences<T>()}"); }
    static TResult Apply<T, TResult>(T value, Func<T, TResult> function) where T : allows ref struct => function(new Holder<T> { Value = value }.Value);
    static T Make<T>() where T : new(), allows ref struct => new();
    static string Join<T>(params ReadOnlySpan<T> items) { string text = ""; foreach (T item in items) text += $"[{item}]"; return text; }
    static string Log(bool enabled, [InterpolatedStringHandlerArgument(nameof(enabled))] Quiet text) => text.Text;
    [MethodImpl(MethodImplOptions.NoInlining)] static ref int InBox(int value) => ref ((IHasSlot)new Slotted { Value = value }).Slot;

    static unsafe string Shapes<T>() where T : IShape<T>
    {
        Func<string> describe = T.Describe;
        delegate*<long, string> convert = &T.Convert<long>;
        T a = 2, b = 5;
        string overflow;
        try { overflow = checked(a + b).ToString(); }
        catch (OverflowException error) { overflow = error.Message; }
        return $"{describe()}; {convert(4)}; {T.Convert("s")}; {a + b}; {overflow}";
    }

    static string Numbers<T>() where T : INumber<T>, IMinMaxValue<T>
    {
        T sum = T.Zero, seven = T.Parse("7", CultureInfo.InvariantCulture);
        for (T i = T.One; i < seven; i++) sum += i * i / (T.One + T.One) % seven;
        string overflow;
        try { overflow = $"{checked(T.MaxValue + T.One)}"; }
        catch (OverflowException) { overflow = "overflow"; }
        return $"{typeof(T).Name} {sum} {T.CreateSaturating(-1e30)} {T.CreateTruncating(0x1_8000_80FFL)} {long.CreateSaturating(T.MaxValue)} {float.CreateChecked(T.MinValue)} {T.Clamp(seven, T.Zero, T.One)} {overflow}";
    }

    static string Bits<T>() where T : IBinaryInteger<T>
    {
        T x = T.CreateTruncating(0xF123_4567_89AB_CDEFUL);
        return $"{T.RotateLeft(x, 13):x} {T.RotateRight(x, -3):x} {x >>> 3:x} {x >> 67:x} {T.PopCount(x)} {T.LeadingZeroCount(x >>> 5)} {T.Log2(x >>> 1)} {T.DivRem(x, T.CreateChecked(100))} {x.GetShortestBitLength()}";
    }

    static string Reals<T>() where T : IFloatingPointIeee754<T>
    {
        T half = T.CreateChecked(2.5);
        return $"{T.Round(half)} {T.Round(-half, MidpointRounding.AwayFromZero)} {T.Sqrt(half)} {T.Max(T.NegativeZero, T.Zero)} {T.Min(T.NaN, half)} {T.MinNumber(T.NaN, half)} {T.BitIncrement(T.Zero)} {T.FusedMultiplyAdd(half, T.Pi, T.E)} {T.Ieee754Remainder(half, T.One)} {T.ScaleB(half, 4)} {T.ILogB(half)} {T.CopySign(half, T.NegativeZero)} {T.Hypot(half, half)} {T.Lerp(T.One, half, half)}";
    }

    static async IAsyncEnumerable<(int, string)> Stream([EnumeratorCancellation] CancellationToken token = default)
    {
        await using var resource = new Resource("stream");
        for (int i = 0; ; i++)
        {
            try { await Task.Yield(); if (i == 1) throw new FormatException(); }
            catch (FormatException) { await Task.Yield(); continue; }
            token.ThrowIfCancellationRequested();
            Span<char> text = ['a', (char)('0' + i)];
            yield return (i, new string(text));
        }
    }

    [AsyncMethodBuilder(typeof(PoolingAsyncValueTaskMethodBuilder<>))]
    static async ValueTask<decimal> Pooled(decimal value) { await Task.Yield(); return value / 3; }

    static void RefStructs()
    {
        var sink = new SpanSink(stackalloc int[4]);
        var plain = new PlainSink();
        Console.WriteLine($"{Fill(ref sink)} {Fill(ref plain)} {Apply("abc".AsSpan(), s => s.Length)} {Apply(3, n => -n)} {Make<Span<int>>().Length} {Make<Defaulted>().Value} {(new Defaulted[1])[0].Value}");
        Use(sink);
        Owner owner = default;
        var slot = new Slot<int>(ref owner.Inner);
        slot.Place += 4;
        slot.Place.Bump();
        ref int one = ref InBox(1), two = ref InBox(2);
        Console.WriteLine($"{owner.Inner} {slot.IsEmpty} {default(Slot<string>).IsEmpty} {Join(one, two)}");
        Show(() => default(Slot<long>).Place);
        var words = new Dictionary<string, int> { ["key"] = 1 }.GetAlternateLookup<ReadOnlySpan<char>>();
        words["a key".AsSpan(2)]++;
        Console.WriteLine($"{words.Dictionary["key"]} {string.Create(3, "xyz".AsSpan(), (to, from) => from.CopyTo(to))} {Log(true, $"{1} and {"s".AsSpan()}")}|{Log(false, $"{1}")}");
    }

    static void Collections()
    {
        Three<Three<string>> grid = default;
        grid[1][^1] = new string('x', 2);
        object boxed = grid;
        grid[1][2] = null;
        GC.Collect();
        Three<(byte, long)> pairs = default;
        Span<(byte, long)> tail = pairs[1..];
        tail[1] = (1, 2);
        Console.WriteLine($"{((Three<Three<string>>)boxed)[1][2]} {pairs[2]} {Unsafe.SizeOf<Three<(byte, long)>>()} {Join(1.5, 2)} {Join<object>("a", null, 3)} {Join<int>()}");
        Show(() => { Three<int> three = default; return three[Environment.ProcessorCount + 2]; });
        Show(() => default(Three<int>).Equals(default(Three<int>)));
        Bag bag = [1, 2, .. Enumerable.Range(3, 2)];
        ImmutableArray<int> frozen = [.. bag, 9];
        IReadOnlyList<long> wide = [.. frozen];
        ReadOnlySpan<double> constants = [1.5, -0.0, double.Epsilon];
        Console.WriteLine($"{bag.Product} {wide.Count} {frozen is [1, .. var middle, > 8] && middle.Length == 3} {Join(constants)} {"é"u8.Length} {IEnumerable<short>.Twice((short)4).Product}");
        foreach (int i in 2..4) Console.Write(i);
        Console.WriteLine(((KindAttribute<long>)Attribute.GetCustomAttribute(typeof(Bag), typeof(KindAttribute<long>))).Value);
    }

    static void Records()
    {
        Animal dog = new Dog("Rex", 2), puppy = new Puppy("Bit");
        Func<Animal> young = puppy.Young;
        Console.WriteLine($"{dog.Young()} {young()} {dog with { Name = "Max" }} {dog == new Dog("Rex", 2)} {puppy.Equals(new Dog("Bit", 0))} {puppy.Tag} {young.Method.ReturnType} {dog is Dog(_, > 1) { Name.Length: 3 }}");
        var settings = new Settings { Name = "s", Level = 99 };
        settings.Next?.Level = 3;
        var tally = new Tally();
        tally += 3;
        ++tally;
        Lock gate = new();
        lock (gate) Console.WriteLine($"{settings.Level} {tally.Count} {gate.IsHeldByCurrentThread} {nameof(List<>)}");
        var optional = (int a, int b = 4, params int[] rest) => a + b + rest.Length;
        Console.WriteLine($"{optional(1)} {optional(1, 2, 3, 4)} {optional.Method.GetParameters()[1].DefaultValue}");
    }

    static async Task Main()
    {
        RefStructs();
        Collections();
        Records();
        Show(Shapes<Circle>); Show(Shapes<Box<string>>); Show(Shapes<Box<int>>);
        Show(Numbers<byte>); Show(Numbers<short>); Show(Numbers<uint>); Show(Numbers<nint>); Show(Numbers<Int128>); Show(Numbers<UInt128>);
        Show(Numbers<Half>); Show(Numbers<float>); Show(Numbers<decimal>); Show(Numbers<NFloat>);
        Show(Bits<sbyte>); Show(Bits<ushort>); Show(Bits<int>); Show(Bits<ulong>); Show(Bits<Int128>); Show(Bits<BigInteger>);
        Show(Reals<Half>); Show(Reals<float>); Show(Reals<double>);
        using var source = new CancellationTokenSource();
        try { await foreach (var (number, text) in Stream().WithCancellation(source.Token)) { Console.WriteLine(text); if (number == 2) source.Cancel(); } }
        catch (OperationCanceledException) { Console.WriteLine("cancelled"); }
        Console.WriteLine($"{await Stream().Select(pair => pair.Item1).Take(3).SumAsync()} {await Pooled(10m)}");
    }
}
