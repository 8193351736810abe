public static class Rules
{
#if V2
    public static int Fall() => Engine.Gravity(new Engine.Force()) + Extra.Wind();
#else
    public static int Fall() => Engine.Gravity();
#endif
}
