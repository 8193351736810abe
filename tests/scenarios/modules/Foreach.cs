// A hot loop over a list, whose enumerator a native module runs.
using System;
using System.Collections.Generic;

static class Foreach
{
    static int Total(List<string> words)
    {
        int total = 0;
        foreach (string word in words)
            total += word.Length;
        return total;
    }

    static void Main()
    {
        List<string> words = ["one", "two", "three"];
        int total = 0;
        for (int i = 0; i < 1000; i++)
            total += Total(words);
        Console.WriteLine(total);
    }
}
