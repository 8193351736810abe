// Answers each line of input with the game's price and a count that shows its state.
using System;

while (Console.ReadLine() != null)
    Console.WriteLine($"{new Game.Shop().Sell(1)} {Game.Shop.Open()}");
