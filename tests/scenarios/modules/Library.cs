// Changes under a client that is not rebuilt.
public struct Point
{
#if V2
    public long Z;
#endif
    public int X, Y;
}

public class Base
{
    public int Rank() => 1;
}

public class Derived : Base
{
#if V2
    public override string ToString() => "derived";
#endif
}

public static class Library
{
#if V2
    public static int Bonus() => 20;
#else
    public static int Bonus() => 10;
#endif

    public static int Sum(Point[] points) => points[1].X + points[1].Y;
}
