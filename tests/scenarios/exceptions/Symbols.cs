// Prints where an exception was thrown in a copy of this program that was loaded from bytes.
using System;
using System.Diagnostics;
using System.IO;
using System.Reflection;

public static class Program
{
    public static int Line()
    {
        try { throw new FormatException(); }
        catch (FormatException exception) { return new StackTrace(exception, true).GetFrame(0)!.GetFileLineNumber(); }
    }

    static object? LineIn(Assembly copy) => copy.GetType("Program")!.GetMethod("Line")!.Invoke(null, null);

    static void Main()
    {
        string path = typeof(Program).Assembly.Location, symbols = Path.ChangeExtension(path, "pdb");
        byte[] image = File.ReadAllBytes(path);
        Console.WriteLine($"from its file: {Line()}");
        if (File.Exists(symbols)) Console.WriteLine($"passed: {LineIn(Assembly.Load(image, File.ReadAllBytes(symbols)))}");
        else Console.WriteLine($"embedded: {LineIn(Assembly.Load(image))}");
        Console.WriteLine($"damaged: {LineIn(Assembly.Load(image, new byte[64]))}");
    }
}
