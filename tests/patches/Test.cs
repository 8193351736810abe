// What the programs in the folders beside this file share.
using System;
using System.IO;

static class Test
{
    public static void Patch(string path) => Graft.HotUpdate.Apply(File.ReadAllBytes(path));

    // What `run` throws counts as the name of its type.
    public static void Expect(string expected, Func<object> run)
    {
        string actual;
        try
        {
            actual = $"{run()}";
        }
        catch (Exception e)
        {
            actual = e.GetType().Name;
        }
        Console.WriteLine(actual == expected ? "ok" : $"BAD: expected '{expected}', got '{actual}'");
    }
}
