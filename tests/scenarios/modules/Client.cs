using System;

static class Client
{
    static int Inlines(int x) => x + Library.Bonus();

    static int Lays() => Library.Sum([default, new Point { X = 3, Y = 4 }]);

    static void Main()
    {
        Console.WriteLine($"{Inlines(1)} {Lays()} {new Derived().ToString()} {new Derived().Rank()}");
    }
}
