// The immutable and frozen collections, and the mutable ones as steady work uses them: mostly to look things up.
using System.Collections.Frozen;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;
using static Sample;

static class Collections
{
    const int Size = 80;

    readonly record struct Cell(int Row, int Column);

    static readonly int[] Numbers = Many(Size, _ => Dice.Next(1000));
    static readonly string[] Words = Many(Size, _ => Word());
    static readonly Cell[] Cells = Many(Size, i => new Cell(i % 9, i / 9));

    static void Main(string[] args) => Repeat(
        args,
        () => Sequences(Words),
        () => Sequences(Numbers),
        () => Sets(Words),
        () => Sets(Numbers),
        () => Maps(Words, Words),
        () => Maps(Words, Numbers),
        () => Maps(Numbers, Words),
        () => Maps(Numbers, Numbers),
        () => SortedMaps(Numbers, Words),
        () => SortedMaps(Words, Words),
        () => Tables(Words, Words),
        () => Tables(Words, Numbers),
        () => Tables(Numbers, Words),
        () => Tables(Numbers, Numbers),
        () => Tables(Cells, Cells),
        () => Tables(Many(Size, _ => new object()), Words));

    static void Sequences<T>(T[] items)
    {
        ImmutableList<T> list = [];
        ImmutableArray<T> array = [];
        ImmutableStack<T> stack = [];
        ImmutableQueue<T> queue = [];
        ImmutableArray<T>.Builder builder = ImmutableArray.CreateBuilder<T>();
        foreach (T item in items)
        {
            list = list.Add(item);
            list = list.SetItem(Dice.Next(list.Count), list[Dice.Next(list.Count)]);
            array = array.Add(item).SetItem(0, item);
            stack = stack.Push(item);
            queue = queue.Enqueue(item);
            builder.Add(item);
        }
        foreach (T item in list)
        {
            list = list.Insert(1, item).RemoveAt(Dice.Next(list.Count));
            stack = stack.Pop(out _);
            queue = queue.Dequeue(out _);
        }
        Use(builder.ToImmutable().Contains(items[9]), array.RemoveAt(3).Length, list.Remove(items[4]), list.AddRange(items));
        Use(items.ToImmutableArray().Length, items.ToImmutableList().ToList());
    }

    static void Sets<T>(T[] items)
    {
        ImmutableHashSet<T> hashed = [];
        ImmutableSortedSet<T> sorted = [];
        FrozenSet<T> frozen = items.ToFrozenSet();
        foreach (T item in items)
        {
            T other = items[Dice.Next(Size)];
            hashed = hashed.Add(item);
            sorted = sorted.Add(item);
            Use(hashed.Contains(other), sorted.Contains(other), frozen.Contains(other));
        }
        foreach (T item in hashed)
            hashed = hashed.Remove(item);
        foreach (T item in sorted)
            sorted = sorted.Remove(item);
    }

    static void Exercise<TKey, TValue>(IImmutableDictionary<TKey, TValue> map, TKey[] keys, TValue[] values)
    {
        map = map.Add(keys[0], values[0]);
        for (int i = 0; i < 2 * Size; i++)
        {
            TKey key = keys[Dice.Next(Size)];
            Use(map.TryGetValue(key, out _), map.ContainsKey(key), map.Count);
            map = map.SetItem(key, values[i % Size]);
        }
        foreach (var (key, _) in map)
            map = map[key] is null ? map : map.Remove(key);
    }

    static void Maps<TKey, TValue>(TKey[] keys, TValue[] values) where TKey : notnull
    {
        Exercise(ImmutableDictionary<TKey, TValue>.Empty, keys, values);
        ImmutableDictionary<TKey, TValue>.Builder builder = ImmutableDictionary.CreateBuilder<TKey, TValue>();
        for (int i = 0; i < Size / 2; i++)
            builder[keys[i]] = values[i];
        FrozenDictionary<TKey, TValue> frozen = builder.ToImmutable().ToFrozenDictionary();
        foreach (TKey key in keys)
            Use(frozen.TryGetValue(key, out _) ? frozen[key] : default, frozen.ContainsKey(key));
    }

    static void SortedMaps<TKey, TValue>(TKey[] keys, TValue[] values) where TKey : notnull =>
        Exercise(ImmutableSortedDictionary<TKey, TValue>.Empty, keys, values);

    static void Tables<TKey, TValue>(TKey[] keys, TValue[] values) where TKey : notnull
    {
        Dictionary<TKey, TValue> map = [];
        HashSet<TKey> set = [];
        List<TValue> list = [];
        Queue<TValue> queue = [];
        Stack<TValue> stack = [];
        for (int i = 0; i < 10 * Size; i++)
        {
            TKey key = keys[Dice.Next(Size)];
            if (!map.TryGetValue(key, out TValue? value))
                map.Add(key, value = values[i % Size]);
            map[key] = value;
            list.Add(value);
            queue.Enqueue(value);
            stack.Push(value);
            if (!set.Add(key) && set.Contains(key) && i % 3 == 0)
                Use(set.Remove(key), map.Remove(key), queue.Dequeue(), stack.Pop());
        }
        foreach (var (key, value) in map)
            Use(key, value);
    }
}
