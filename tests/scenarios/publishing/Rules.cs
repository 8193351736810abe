// A library that is updated under a shipped app.
using System.Runtime.InteropServices;

public static class Rules
{
#if SIGNATURE
    public static int Roll(int sides, int bonus = 0) => sides + bonus;
#else
    public static int Roll(int sides) => sides;
#endif

    [DllImport("kernel32.dll")] public static extern int GetTickCount();
#if KNOWN_IMPORTS
    [DllImport("kernel32.dll")] public static extern int GetCurrentThreadId();
    [DllImport("libc")] public static extern int getpid();
    [DllImport("libm.so.6")] public static extern double cbrt(double x);
    [DllImport("platform")] public static extern int Shipped();
    [DllImport("__Internal")] public static extern int FromTheHost();
#elif LOST_IMPORT
    [DllImport("voicechat")] public static extern int voice_init();
#endif
}

#if ATTRIBUTE
public class RankAttribute(int rank, bool hidden = false) : System.Attribute { public int Rank => hidden ? 0 : rank; }
#else
public class RankAttribute(int rank) : System.Attribute { public int Rank => rank; }
#endif

public abstract class Piece
{
#if ABSTRACT
    public abstract int Worth();
#endif
}
