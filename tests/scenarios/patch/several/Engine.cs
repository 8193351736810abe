public class Engine
{
#if V2
    public class Force;
    public static int Gravity(Force force) => 20;
#else
    public static int Gravity() => 10;
#endif
}
