using System;
using System.Collections.Generic;
using System.Linq;

public class Subject
{
    public int Kept = 1;

#if V2
    public static readonly int[] Table = [1, 2, 3, 4];
    public int Added;
    public string Name { get; set; }

    record Coin(int Value);

    public override string ToString() => "subject";
    static IEnumerable<T> Twice<T>(T item) { yield return item; yield return item; }
    public static int Build() => Twice(new Coin(Table[0])).Sum(coin => coin.Value);
#else
    static IEnumerable<T> Twice<T>(T item) { yield return item; }
    public static int Build() => Twice(1).Sum(number => number);
#endif
}
