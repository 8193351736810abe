// A report names what the programmer wrote, and not what the compiler made of it.
using System;
using System.Collections.Generic;
using Graft;

PatchReport announced = null;
HotUpdate.Applied += (_, applied) => announced = applied.Report;
Test.Patch(args[0]);
Test.ExpectReported(PatchOutcome.WentIn,
    "Game.Shop.Price", "Game.Shop.Stock", "Game.Shop.Sell(List<string>, ref int[])", "Game.Shop.operator +",
    "the constructor of Game.Shop", "a lambda in Game.Shop.Discount", "the local function Round in Game.Shop.Tax",
    "Game.Shop.Wares", "Game.Shop.Shelf<T>.Count", "Game.Shop.Limit", "Game.Coupon", "Game.Voucher", "Game.Till.Open");
Test.Expect(Test.Report.ToString(), () => announced);
Test.Expect("True True", () => $"{announced.IsApplied} {announced.IsComplete}");
Test.Patch(args[0]);
Test.Expect("0", () => Test.Report.Entries.Count);

namespace Game
{
#if V2
    class Shop
    {
        public const int Limit = 2;
        public Shop() => Console.Write(2);
        public int Price => 2;
        public int Stock { get; set; }
        public int Sell(int count) => count;
        public int Sell(List<string> names, ref int[] counts) => 2;
        public static int operator +(Shop shop, int count) => 2;
        public Func<int> Discount() => () => 2;
        public int Tax() { return Round(); static int Round() => 2; }
        public IEnumerable<int> Wares() { yield return 2; }
        public class Shelf<T> { public int Count() => 2; }
    }

    class Coupon { public int Value { get; set; } }

    file class Till { public int Open() => 2; }
#else
    class Shop
    {
        public const int Limit = 1;
        public Shop() => Console.Write(1);
        public int Price => 1;
        public int Sell(int count) => count;
        public int Sell(List<string> names, ref int[] counts) => 1;
        public static int operator +(Shop shop, int count) => 1;
        public Func<int> Discount() => () => 1;
        public int Tax() { return Round(); static int Round() => 1; }
        public IEnumerable<int> Wares() { yield return 1; }
        public class Shelf<T> { public int Count() => 1; }
    }

    interface Voucher;

    file class Till { public int Open() => 1; }
#endif
}
