using System;
using System.Linq;

/// <summary>What the programs share that scripts/train-framework runs.</summary>
static class Sample
{
    public static readonly Random Dice = new(5);

    static readonly string[] Syllables = ["an", "bel", "cor", "dra", "e", "fin", "gor", "ha", "is", "mul", "or", "ten"];

    /// <summary>Runs each part as many times as the program's argument says.</summary>
    public static void Repeat(string[] args, params Action[] parts)
    {
        for (int round = int.Parse(args[0]); round > 0; round--)
            foreach (Action part in parts)
                part();
    }

    public static void Use(params object?[]? results) => GC.KeepAlive(results);

    public static T[] Many<T>(int count, Func<int, T> make)
    {
        var items = new T[count];
        for (int i = 0; i < count; i++)
            items[i] = make(i);
        return items;
    }

    public static string Word() => string.Concat(Many(1 + Dice.Next(4), _ => Syllables[Dice.Next(Syllables.Length)]));

    public static string Sentence(int words) => string.Join(' ', Enumerable.Range(0, words).Select(_ => Word()));
}
