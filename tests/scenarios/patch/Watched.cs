// Answers each line of input with the game's price and a count that shows its state. With an argument it reads no
// input, as a game with a window would not, and answers once.
using System;
using System.Threading;

AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("saved");
_ = Environment.StackTrace; // The symbols have now been read.
Environment.CurrentDirectory = "/";
while (args.Length > 0 || Console.ReadLine() != null)
{
    Console.WriteLine($"{new Game.Shop().Sell(1)} {Game.Shop.Open()}");
    if (args.Length > 0) Thread.Sleep(Timeout.Infinite);
}
