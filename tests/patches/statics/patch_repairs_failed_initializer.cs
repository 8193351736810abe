// A class whose static initializer threw works once a patch has corrected that initializer.
using System;

try { Console.WriteLine(Prices.Sword); } catch (TypeInitializationException) { }
Test.Patch(args[0]);
Test.Expect("120", () => Prices.Sword);

static class Prices
{
#if V2
    public static readonly int Sword = int.Parse("120");
#else
    public static readonly int Sword = int.Parse("12O");
#endif
}
