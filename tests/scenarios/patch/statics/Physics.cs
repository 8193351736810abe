// The static is the engine's, which knows nothing of this assembly.
using System;
using System.IO;
using Graft;

Console.WriteLine(World.Instance.Gravity);
HotUpdate.Apply(File.ReadAllBytes(args[0]));
Console.WriteLine(World.Instance.Gravity);

sealed class World : Singleton<World>
{
#if V2
    public int Gravity = 25;
#else
    public int Gravity = 10;
#endif
}
