// What the programs of this folder share.
using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

static class Host
{
    static readonly byte[] Image = File.ReadAllBytes(Environment.GetCommandLineArgs()[1]);

    public static Type Load(AssemblyLoadContext context) => context.LoadFromStream(new MemoryStream(Image)).GetType("Plugin");

    // Loads the plug-in, uses it, and asks for it to be unloaded.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static WeakReference With(Action<Type> use)
    {
        var context = new AssemblyLoadContext("plug-in", isCollectible: true);
        use(Load(context));
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }

    public static object Call(this Type plugin, string name, params object[] arguments) =>
        plugin.GetMethod(name).Invoke(null, arguments);

    public static bool Dies(WeakReference reference)
    {
        for (int i = 0; i < 10 && reference.IsAlive; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        return !reference.IsAlive;
    }
}
