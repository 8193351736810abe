// Calls what ordinary game code calls in the class library, over the usual type arguments. Whatever this runs, even once,
// goes into the framework's native module.
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using static Sample;

static class Everyday
{
    const int Size = 200;
    static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

    static T[] Many<T>(Func<int, T> make) => Enumerable.Range(0, Size).Select(i => make(i * 37 % 101)).ToArray();

    static void Main(string[] args) => Repeat(args, Round);

    static void Round()
    {
        int[] numbers = Many(i => i);
        string[] words = Many(i => "item" + i);
        Lists(numbers);
        Lists(words);
        Lists(Many(i => (float)i));
        Lists(Many(i => (long)i));
        Sets(numbers);
        Sets(words);
        Maps(numbers, numbers);
        Maps(numbers, words);
        Maps(words, numbers);
        Maps(words, words);
        Maps(Many(_ => new object()), words);
        Maps(Many(i => i % 2 == 0 ? typeof(int) : typeof(string)), words);
        SortedMaps(numbers, words);
        SortedMaps(words, numbers);
        Queries(numbers, n => n % 7, n => "n" + n);
        Queries(words, w => w.Length, w => w + "s");
        Use(numbers.Sum(), numbers.Min(), numbers.Max(), numbers.Average(), numbers.Where(n => n > 3).Sum());
        Use(words.OrderBy(w => w, StringComparer.Ordinal).First(), new Hashtable { [1] = 2 }[1], new ArrayList { 1 }[0]);
        Texts(string.Join(", ", words));
        Numbers(1234, 1L << 40, 3.25f, 0.1, 12.5m);
        Streams(words);
        Tasks().GetAwaiter().GetResult();
    }

    static void Lists<T>(T[] items)
    {
        var list = new List<T>(items);
        list.AddRange(items);
        list.AddRange(items.Where(_ => true));
        list.Insert(1, items[2]);
        list.InsertRange(1, items);
        list.Remove(items[3]);
        list.RemoveAt(0);
        list.RemoveRange(0, 2);
        list.RemoveAll(item => item!.Equals(items[4]));
        list.Reverse();
        list.Sort();
        list.Sort((a, b) => Comparer<T>.Default.Compare(b, a));
        list.ForEach(item => Use(item));
        Use(list.BinarySearch(items[1]), list.Contains(items[5]), list.IndexOf(items[6]), list.Find(_ => true));
        Use(list.FindIndex(_ => false), list.FindAll(_ => true), list.Exists(_ => false), list.GetRange(0, 2), list.ToArray());
        foreach (IList<T> view in new IList<T>[] { list, items, list.AsReadOnly() })
            foreach (T item in view)
                Use(view[0], view.Count, ((IReadOnlyList<T>)view)[0], ((IReadOnlyList<T>)view).Count);
        list.Clear();

        T[] copy = (T[])items.Clone();
        Array.Sort(copy);
        Use(Array.BinarySearch(copy, items[1]), Array.IndexOf(copy, items[9]), copy.AsSpan().ToArray());
        Array.Reverse(copy);
        Array.Resize(ref copy, 2 * Size);
        Array.Copy(items, 0, copy, 1, 9);
        Array.Fill(copy, items[0]);
        Array.Clear(copy, 0, 9);
    }

    static void Sets<T>(T[] items)
    {
        Queue<T> queue = new();
        Stack<T> stack = new();
        LinkedList<T> chain = new();
        HashSet<T> set = new();
        SortedSet<T> sorted = new();
        PriorityQueue<T, int> heap = new();
        PriorityQueue<T, float> costs = new();
        ConcurrentQueue<T> shared = new();
        foreach (T item in items)
        {
            queue.Enqueue(item);
            stack.Push(item);
            shared.Enqueue(item);
            heap.Enqueue(item, item!.GetHashCode());
            costs.Enqueue(item, item.GetHashCode());
            Use(chain.AddLast(item), chain.AddFirst(item), set.Add(item), sorted.Add(item));
        }
        foreach (IEnumerable<T> all in new IEnumerable<T>[] { queue, stack, chain, set, sorted })
            Use(all.ToList(), all.Count(_ => true));
        set.UnionWith(items);
        set.IntersectWith(items);
        set.ExceptWith(items.Take(3));
        foreach (T item in items.Skip(Size / 2))
        {
            Use(queue.Peek(), queue.Dequeue(), queue.TryDequeue(out _), stack.Peek(), stack.Pop(), stack.TryPop(out _));
            Use(heap.Dequeue(), heap.TryDequeue(out _, out _), costs.Dequeue(), shared.TryDequeue(out _), sorted.Min);
            Use(set.Contains(item), set.Remove(item), sorted.Contains(item), sorted.Remove(item), chain.Remove(item));
            chain.RemoveFirst();
            chain.RemoveLast();
        }
        queue.Clear();
        stack.Clear();
        new HashSet<T>(items).Clear();
    }

    static void Maps<TKey, TValue>(TKey[] keys, TValue[] values) where TKey : notnull
    {
        Dictionary<TKey, TValue> map = new();
        Exercise(map, keys, values);
        Use(map.TryAdd(keys[0], values[0]), map.GetValueOrDefault(keys[1]), new Dictionary<TKey, TValue>(map));
        foreach (var (key, value) in map)
            Use(key, value, map.Keys.ToList(), map.Values.Count(_ => true));
        map.Clear();
    }

    static void SortedMaps<TKey, TValue>(TKey[] keys, TValue[] values) where TKey : notnull
    {
        ConcurrentDictionary<TKey, TValue> shared = new();
        Exercise(new SortedDictionary<TKey, TValue>(), keys, values);
        Exercise(new SortedList<TKey, TValue>(), keys, values);
        Exercise(shared, keys, values);
        Use(shared.GetOrAdd(keys[0], _ => values[0]), shared.AddOrUpdate(keys[0], values[0], (_, old) => old));
    }

    static void Exercise<TKey, TValue>(IDictionary<TKey, TValue> map, TKey[] keys, TValue[] values)
    {
        map.Add(keys[0], values[0]);
        for (int i = 0; i < keys.Length; i++)
            map[keys[i]] = values[i];
        foreach (var pair in map)
            Use(map[pair.Key], map.ContainsKey(pair.Key), map.TryGetValue(pair.Key, out _), map.Count);
        foreach (TKey key in keys.Take(50))
            map.Remove(key);
    }

    static void Queries<T>(T[] array, Func<T, int> rank, Func<T, string> name)
    {
        foreach (IEnumerable<T> items in new IEnumerable<T>[] { array, array.ToList(), new Queue<T>(array) })
        {
            IEnumerable<T> some = items.Where(item => rank(item) > 1);
            Drain(some);
            Drain(items.Select(rank));
            Drain(items.Select(name));
            Drain(some.Select(rank));
            Drain(some.Select(name));
            Drain(items.OrderBy(rank));
            Drain(items.OrderByDescending(rank).ThenBy(name).Take(5));
            Drain(items.Skip(2).Take(9));
            Drain(items.Distinct());
            Drain(items.Concat(some));
            Drain(items.Reverse());
            Drain(items.SelectMany(_ => array.Take(2)));
            Drain(items.GroupBy(rank).Select(group => group.Key + group.Count()));
            Drain(items.GroupBy(name).Select(group => group.Key));
            Use(items.Any(item => rank(item) < 0), items.All(item => rank(item) >= 0), items.Count(item => rank(item) > 2));
            Use(items.Sum(rank), items.Min(rank), items.Max(rank), items.Average(rank), items.MaxBy(rank), items.Last());
            Use(items.FirstOrDefault(item => rank(item) > 2), items.Aggregate(0, (sum, item) => sum + rank(item)));
            Use(items.ToHashSet(), items.Distinct().ToDictionary(name), items.ToLookup(rank)[1], items.Contains(array[3]));
        }
    }

    static void Drain<T>(IEnumerable<T> items)
    {
        foreach (T item in items)
            Use(item);
        Use(items.ToArray(), items.ToList(), items.Count(), items.Any(), items.FirstOrDefault());
    }

    static void Texts(string text)
    {
        Use(text.Split(','), text.Split(", "), text.Split([' ', ','], StringSplitOptions.RemoveEmptyEntries));
        Use(text.Trim(), text.Trim('i'), text.TrimStart(), text.TrimEnd(), text.TrimEnd('1'), text.PadLeft(9999), text.PadRight(9999));
        Use(text.Replace('i', 'o'), text.Replace("item", "x"), text.Insert(2, "x"), text.Remove(2, 3), text[2..9], text.ToCharArray());
        Use(text.ToUpperInvariant().ToLowerInvariant(), text.ToUpper().ToLower(), new string('x', 9), new string(text.AsSpan(2)));
        Use(text.IndexOf('9'), text.LastIndexOf('0'), text.IndexOfAny(['8', '9']), text.Contains("m9"), text.Contains('9'));
        Use(string.Concat(text, text, text), string.Concat(text, text, text, text), string.Join(",", Many(i => i)));
        Use(string.Join(",", text.Split(' ').ToList()), string.IsNullOrWhiteSpace(text), string.CompareOrdinal(text, "item0,"));
        foreach (StringComparison comparison in Enum.GetValues<StringComparison>())
        {
            Use(text.StartsWith("item", comparison), text.EndsWith("1", comparison), text.IndexOf("m9", comparison));
            Use(string.Equals(text, text.ToUpperInvariant(), comparison), string.Compare(text, "item0,", comparison));
            Use(text.GetHashCode(comparison), comparison.ToString(), Enum.Parse<StringComparison>("Ordinal"));
        }
        foreach (char c in "aZ 9\u00e9")
            Use(char.IsLetter(c), char.IsDigit(c), char.IsLetterOrDigit(c), char.IsWhiteSpace(c), char.IsUpper(c), char.ToUpper(c), c.ToString());

        var builder = new StringBuilder().Append(text).Append('x').Append(' ', 3).Append(text, 1, 3).Append(7).Append(7L);
        builder.Append(1.5f).Append(2.5).Append(true).Append($"{builder.Length,4} {text}").AppendLine("x").Insert(0, "x").Remove(0, 1);
        builder.AppendFormat(Invariant, "{0,-8} {1:F2} {2:X}", text, 1.5, 9).Replace("item", "x").Replace('x', 'y').Length--;
        Use(builder[3], builder.ToString(), builder.ToString(1, 3), builder.Clear());
        Use(Encoding.UTF8.GetString(Encoding.UTF8.GetBytes(text + "\u00e9")), Encoding.ASCII.GetString(Encoding.ASCII.GetBytes(text)));
        Use(Convert.FromBase64String(Convert.ToBase64String(new byte[50])), Convert.ToHexString(new byte[9]));
        var pattern = new Regex(@"(?<name>[a-z]+)(\d{1,3}?)(?:,\s*|$)");
        Use(pattern.IsMatch(text), pattern.Matches(text).Sum(match => match.Groups["name"].Value.Length), pattern.Replace(text, "$1"));
    }

    static void Numbers(int i, long l, float f, double d, decimal m)
    {
        foreach (string? format in new[] { null, "N2", "F1", "0.00", "G" })
            Use(i.ToString(format), l.ToString(format), f.ToString(format), d.ToString(format), m.ToString(format));
        Use($"{i} {-i} {l} {f} {d} {m} {(uint)i:X8} {(ulong)l} {i:D6} {d:F3} {true} {'c'} {(byte)i}", string.Format("{0} {1}", i, d));
        Use(int.Parse("-12"), long.Parse("12"), uint.Parse("ff", NumberStyles.HexNumber), int.TryParse("x", out _), bool.Parse("true"));
        Use(float.Parse("1.5", Invariant), double.Parse("1.25e3", Invariant), decimal.Parse("1.5", Invariant), Convert.ToInt32(d));
        Use(m + m, m - 0.01m, m * m, m / 3, m % 3, m > 1, decimal.Round(m / 7, 2), (double)m, (int)m, (decimal)d);
        Use(Math.Round(d, 2), Math.Round(d, MidpointRounding.AwayFromZero), Math.Clamp(f, 0, 1), Math.Max(d, f), Math.Sign(f));
        foreach (Random dice in new[] { new Random(1), new Random() })
            Use(dice.Next(), dice.Next(9), dice.Next(2, 9), dice.NextDouble(), dice.NextSingle());
        BigInteger big = BigInteger.Pow(i, 40);
        Use((big * big / (big + l) % (big - 1)).ToString(), HashCode.Combine(i, i), HashCode.Combine(i, i, i), (i, i).GetHashCode());
        Use(Stopwatch.StartNew().Elapsed.TotalMilliseconds, DateTime.UtcNow.AddDays(1).ToString("o"), TimeSpan.FromSeconds(d), Guid.NewGuid());
        var bits = new BitArray(Size) { [3] = true };
        Use(bits.And(bits)[3], new Lazy<string>(() => "x").Value, new WeakReference<object>(bits).TryGetTarget(out _));
    }

    static void Streams(string[] words)
    {
        using var stream = new MemoryStream();
        var writer = new BinaryWriter(stream);
        foreach (string word in words)
        {
            writer.Write(word);
            writer.Write(1);
            writer.Write(1L);
            writer.Write(1f);
            writer.Write(1d);
            writer.Write((short)1);
            writer.Write(true);
        }
        var reader = new BinaryReader(new MemoryStream(stream.ToArray()));
        Use(reader.ReadString(), reader.ReadInt32(), reader.ReadInt64(), reader.ReadSingle(), reader.ReadDouble());
        Use(reader.ReadInt16(), reader.ReadBoolean(), reader.ReadByte(), reader.ReadBytes(9));
        Use(new StreamReader(reader.BaseStream).ReadLine(), new StringReader("a\nb").ReadLine());
    }

    static async Task Tasks()
    {
        Action? handlers = () => { };
        handlers += handlers + handlers;
        handlers();
        handlers -= handlers;
        lock (Invariant)
            Use(Task.FromResult(1), Task.FromResult("x"));
        TaskCompletionSource<int> number = new();
        TaskCompletionSource<bool> flag = new();
        TaskCompletionSource<object> thing = new();
        using CancellationTokenSource cancel = new();
        Task all = Task.WhenAll(After(number.Task), After(flag.Task), After(thing.Task), Task.Delay(1, cancel.Token));
        number.SetResult(1);
        flag.SetResult(true);
        thing.SetResult(number);
        await Task.Yield();
        await Task.WhenAny(all, Task.Run(() => 1));
        await all;
    }

    static async Task<T> After<T>(Task<T> task) => await new ValueTask<T>(await task);
}
