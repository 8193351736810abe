// Loads the first build of a program, and then applies each further one. It runs each until its code is hot,
// and shows what the first and the last of those runs agree on.
using System;
using System.IO;
using System.Reflection;

MethodInfo main = Assembly.LoadFrom(args[0]).EntryPoint;
TextWriter console = Console.Out;
for (int i = 0; i < args.Length; i++)
{
    if (i > 0)
        Graft.HotUpdate.Apply(File.ReadAllBytes(args[i]));
    string first = Run(), last = first;
    for (int round = 0; round < 8; round++)
        last = Run();
    console.Write(first == last ? first : $"{first}but then\n{last}");
}

string Run()
{
    var output = new StringWriter();
    Console.SetOut(output);
    main.Invoke(null, null);
    return output.ToString();
}
