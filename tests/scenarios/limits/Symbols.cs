// Loads itself again with one damaged copy of its PDB after another, and counts what the stack traces still show.
using System;
using System.IO;
using System.Reflection;

public static class Symbols
{
    public static void Throw() => throw new InvalidOperationException("thrown");

    static string TraceWith(byte[] image, byte[] symbols)
    {
        try
        {
            Assembly.Load(image, symbols).GetType("Symbols")!.GetMethod("Throw")!.CreateDelegate<Action>()();
            return "nothing was thrown";
        }
        catch (InvalidOperationException error)
        {
            return error.ToString();
        }
    }

    static void Main(string[] words)
    {
        string path = typeof(Symbols).Assembly.Location;
        byte[] image = File.ReadAllBytes(path), sound = File.ReadAllBytes(Path.ChangeExtension(path, "pdb"));
        int rounds = int.Parse(words[0]), withLine = 0;
        for (int seed = 0; seed < rounds; seed++)
        {
            var dice = new Random(seed);
            byte[] symbols = sound[..(seed % 8 == 7 ? dice.Next(1, sound.Length) : sound.Length)];
            // The headers and tables come first; most of the rest lists the compiler's references.
            for (int i = dice.Next(4); i >= 0; i--)
                symbols[dice.Next(Math.Min(symbols.Length, 600))] = (byte)dice.Next(256);
            string trace = TraceWith(image, symbols);
            if (!trace.Contains("thrown") || !trace.Contains("at Symbols.Throw()"))
                Console.WriteLine($"seed {seed}: {trace}");
            withLine += trace.Split('\n')[1].Contains(":line ") ? 1 : 0;
        }
        Console.WriteLine(withLine > 0 && withLine < rounds ? "only lines were lost" : $"{withLine} traces have a line");
    }
}
