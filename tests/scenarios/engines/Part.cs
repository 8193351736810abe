public static class Part
{
#if UNIX
    public static string Build() => "for this platform";
#else
    public static string Build() => "portable";
#endif
}
