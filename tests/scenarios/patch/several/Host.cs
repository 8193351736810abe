// Usage: Host.dll NEW-ENGINE.dll NEW-RULES.dll EXTRA.dll REFERENCE-ASSEMBLY.dll
using System;
using System.IO;
using System.Reflection;
using System.Runtime.Loader;
using Graft;

byte[] engine = File.ReadAllBytes(args[0]), rules = File.ReadAllBytes(args[1]), extra = File.ReadAllBytes(args[2]);

void Try(string what, params Patch[] patches)
{
    try
    {
        HotUpdate.Apply(patches);
        Console.WriteLine($"{what}: applied, {Rules.Fall()}");
    }
    catch (HotUpdateException refusal)
    {
        Console.WriteLine($"{what}: refused, {Rules.Fall()}");
        foreach (string reason in refusal.Reasons)
            Console.WriteLine("  " + reason);
    }
}

Try("needs more", new Patch(rules));
Try("unknown", new Patch(extra));
Try("one is damaged", new Patch(rules), new Patch(engine), new Patch(extra), new Patch(new byte[100]));
Try("twice", new Patch(engine), new Patch(engine));
Try("wrong target", new Patch(engine, target: typeof(Rules).Assembly));
Try("framework", new Patch(File.ReadAllBytes(Assembly.Load("System.Runtime").Location)));
Try("no code", new Patch(File.ReadAllBytes(args[3])));
Try("together", new Patch(rules), new Patch(engine), new Patch(extra));
Console.WriteLine($"removed but still called: {Engine.Gravity()}");

var context = new AssemblyLoadContext("mod", isCollectible: true);
Assembly copy = context.LoadFromAssemblyPath(typeof(Engine).Assembly.Location);
Console.WriteLine($"another context: {copy.GetType("Engine+Force") != null}");
Try("by target", new Patch(engine, target: copy));
Console.WriteLine($"another context: {copy.GetType("Engine").GetMethod("Gravity").Invoke(null, [null])}");
