// A library that stands in for one of a framework's, under whatever name and versions the test gives it.
public static class Part
{
    public static string Edition() =>
#if NEXT
        "next";
#else
        "first";
#endif
}
