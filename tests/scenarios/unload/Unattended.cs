// Unloads contexts and never asks for a collection. Usage: Unattended.dll LARGE.dll SMALL.dll
using System;
using System.IO;
using System.Linq;
using System.Runtime.Loader;

static class Unattended
{
    const int Loads = 150;

    // With these, a collection takes more than one slice.
    static readonly object[] Live = [.. Enumerable.Range(0, 100_000).Select(_ => new object[1])];

    static WeakReference LoadAndUnload(string path)
    {
        var context = new AssemblyLoadContext(null, isCollectible: true);
        context.LoadFromAssemblyPath(path);
        context.Unload();
        return new WeakReference(context);
    }

    static WeakReference[] Churn(string path) => Enumerable.Range(0, Loads).Select(_ => LoadAndUnload(path)).ToArray();

    static bool AreMostGone(WeakReference[] contexts) => contexts.Count(context => context.IsAlive) < Loads / 2;

    static void Main(string[] words)
    {
        Graft.Collector.SetThreadCount(0); // So that a busy machine does not put the collections off.
        GC.KeepAlive(Live);
        Console.WriteLine($"large files: collected {AreMostGone(Churn(words[0]))}");

        WeakReference[] small = Churn(words[1]);
        Graft.HotUpdate.Apply(File.ReadAllBytes(typeof(Unattended).Assembly.Location));
        Console.WriteLine($"a patch: collected {AreMostGone(small)}");
    }
}
