public static class Library
{
#if UNIX
    public static string Describe() => "for unix";
#elif BROKEN
    public static string Renamed() => "broken";
#else
    public static string Describe() => "portable";
#endif
}
