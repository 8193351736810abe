// Managed code's own copy of the environment.
using System;

static class Program
{
    const string Name = "GRAFT_TEST_NÄME";

    static void Main()
    {
        Console.WriteLine($"inherited: {Environment.GetEnvironmentVariable("PATH") is not null}");
        int count = Environment.GetEnvironmentVariables().Count;
        foreach (string value in new[] { "a=b", new string('ü', 127), new string('€', 128), "", null })
        {
            Environment.SetEnvironmentVariable(Name, value);
            var all = Environment.GetEnvironmentVariables();
            Console.WriteLine($"{Environment.GetEnvironmentVariable(Name) == value} {(string)all[Name] == value} {all.Count - count}");
        }
    }
}
