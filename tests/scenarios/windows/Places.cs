// Writes where it and its library were found, and its arguments, as UTF-8.
using System;
using System.IO;
using System.Runtime.InteropServices;

static class Program
{
    [DllImport("libraries")] static extern int identity(int value);

    static void Main(string[] arguments)
    {
        using var output = new StreamWriter(Console.OpenStandardOutput());
        output.WriteLine(AppContext.BaseDirectory);
        output.WriteLine(typeof(Game.Shop).Assembly.Location);
        output.WriteLine(new Uri(typeof(Program).Assembly.CodeBase!).LocalPath);
        output.WriteLine($"{identity(7)} {string.Join('|', arguments)}");
    }
}
