// Immutable, frozen, sorted and concurrent collections, and the equality that structs get by default.
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Frozen;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

struct Packed { public int X, Y; }
struct Padded { public byte Kind; public long Id; }
struct Measured { public double Value; }
struct Named { public string? Missing, Name; public Packed Place; }
struct Nested { public Measured Inner; public DayOfWeek Day; }
[InlineArray(2)] struct Pair { int first; }

static class Program
{
    static void Show<T>(IEnumerable<T> items) => Console.WriteLine(string.Join(" ", items));

    static void Compare<T>(T same, T alike, T other) where T : struct =>
        Console.WriteLine($"{typeof(T).Name}: {same.Equals(alike)} {same.GetHashCode() == alike.GetHashCode()} {same.Equals(other)} {new HashSet<T> { same, alike, other }.Count}");

    static void Structs()
    {
        Padded dirty = default;
        Unsafe.As<Padded, long>(ref dirty) = 0x7700;
        Compare(new Packed { X = 1, Y = 2 }, new Packed { X = 1, Y = 2 }, new Packed { X = 1 });
        Compare(default, dirty, new Padded { Id = 1 });
        Compare(new Measured { Value = 0.0 }, new Measured { Value = -0.0 }, new Measured { Value = double.NaN });
        Compare(new Named { Missing = null, Name = "aa" }, new Named { Name = new string('a', 2) }, new Named { Name = "aa", Place = new Packed { Y = 1 } });
        Compare(default, new Nested { Inner = new Measured { Value = -0.0 } }, new Nested { Day = DayOfWeek.Friday });
        try { default(Pair).GetHashCode(); }
        catch (NotSupportedException exception) { Console.WriteLine(exception.Message); }
    }

    static void Main()
    {
        Structs();
        ImmutableList<int> list = [.. Enumerable.Range(0, 12)];
        Show(list.RemoveAll(i => i % 3 == 0).Insert(2, 99).Reverse().Concat(list.Take(2)));
        Show(list.ToImmutableSortedDictionary(i => $"k{i}", i => i * i, StringComparer.Ordinal).Remove("k3").Take(5));
        Show(list.ToImmutableHashSet().SymmetricExcept([5, 50]).ToImmutableArray().Sort());
        FrozenDictionary<string, int> frozen = list.ToFrozenDictionary(i => $"Item{i}", StringComparer.OrdinalIgnoreCase);
        Console.WriteLine($"{frozen["ITEM11"]} {frozen.ContainsKey("item12")} {list.ToFrozenSet().Contains(7)}");

        Show(new SortedSet<int>(list.Select(i => i * 7 % 12)).GetViewBetween(3, 8));
        var queue = new PriorityQueue<string, (int, double)>([("c", (2, 0)), ("b", (1, 0.5)), ("a", (1, -1))]);
        Show([queue.Dequeue(), queue.Dequeue(), queue.Dequeue()]);
        Show(new BitArray([0x0F0F]).Xor(new BitArray([0xFF])).Cast<bool>().Take(12).Select(bit => bit ? 1 : 0));
        var legacy = new Hashtable { [1] = "one", ["two"] = new ArrayList { 3, 1, 2 } };
        ((ArrayList)legacy["two"]!).Sort();
        Show(((ArrayList)legacy["two"]!).ToArray());

        var counts = new ConcurrentDictionary<int, int>();
        var bag = new ConcurrentBag<int>();
        Parallel.For(0, 2000, i => { counts.AddOrUpdate(i % 5, 1, (_, count) => count + 1); bag.Add(i); });
        Show(counts.OrderBy(pair => pair.Key));
        using var work = new BlockingCollection<int>(boundedCapacity: 4);
        Task producer = Task.Run(() => { foreach (int i in bag) work.Add(i); work.CompleteAdding(); });
        Console.WriteLine($"{work.GetConsumingEnumerable().Sum()} {bag.AsParallel().Where(i => i % 2 == 0).Sum()}");
        producer.Wait();
    }
}
