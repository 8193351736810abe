// Methods whose C a test looks at.
using System;
using System.Collections;

class Cheap
{
    public int Count { get; set; }

    public static int First(int[] items) => items[0];

    public static long Snap(double place) => (long)Math.Round(place, MidpointRounding.ToEven);

    public void Report(int number)
    {
        Console.WriteLine(number);
        Console.WriteLine(number + 760001);
        Console.WriteLine(number + 1);
    }

    public void Once(int number) => Report(number);

    public void Often(int count)
    {
        for (int i = 0; i < count; i++)
            Report(i);
    }

    static int Twice(int n) => 2 * n;

    static int Formula(int n) => Twice(n) + Twice(n + 1) + Twice(n + 790001);

    public static int UsesFormula(int n) => Formula(n);

    static int Scale(int n, bool isPlain) => isPlain
        ? n * 770001
        : (n * 1001 + n / 1002) ^ (n * 1003 + n / 1004) ^ (n * 1005 + n / 1006) ^ (n * 1007 + n / 1008) ^ (n * 1009 + n / 1010);

    public static int Chosen(int n) => Scale(n, true);

    public static IEnumerator Blink()
    {
        yield return 780001;
    }

    public static void Finish(IEnumerator routine)
    {
        while (routine.MoveNext()) { }
    }

    static void Main() => new Cheap().Once(Chosen(1));
}
