using System.Runtime.InteropServices;

public static class Words
{
#if LINKED
    [DllImport("audio")]
    static extern int play();

    public static string Say() => play().ToString();
#elif UNLINKED
    [DllImport("audio")]
    static extern int stop();
#elif V2
    public static string Say() => "second";
#else
    public static string Say() => "first";
#endif
}
