using System.Linq;

System.Console.WriteLine($"Hello, {Enumerable.Range(1, 10).Sum()}");
