// Statics that the game has changed are state. An edited initializer never wipes them.
using System.Collections.Generic;

Player.Coins = 77;
Player.Bag.Add("rope");
Test.Patch(args[0]);
Test.Expect("77 rope", () => $"{Player.Coins} {string.Join(",", Player.Bag)}");

static class Player
{
#if V2
    public static int Coins = 10;
    public static readonly List<string> Bag = new(16);
#else
    public static int Coins = 5;
    public static readonly List<string> Bag = new();
#endif
}
