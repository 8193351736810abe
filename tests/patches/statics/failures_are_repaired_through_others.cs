// A class that failed is tried again when the patch mends a method that it calls, or a class that it uses.
using Graft;

Test.Expect("TypeInitializationException", () => Shop.Total);
Test.Expect("TypeInitializationException", () => Unmended.Value);
Test.Patch(args[0]);
Test.Expect("121 1", () => $"{Shop.Total} {Prices.Tries}");
Test.Expect("TypeInitializationException", () => Unmended.Value);
Test.ExpectReported(PatchOutcome.Reinitialized, "Shop", "Prices");

static class Prices
{
    public static readonly int Tries = Tries + 1;
    public static readonly int Sword = Parse("12O");

#if V2
    static int Parse(string text) => int.Parse(text.Replace('O', '0'));
#else
    static int Parse(string text) => int.Parse(text);
#endif
}

static class Shop
{
    public static readonly int Total = Prices.Sword + 1;
}

static class Unmended
{
    public static readonly int Value = int.Parse("x");
}
