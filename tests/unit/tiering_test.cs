public static class Tiers
{
    public static int Early(int n) => n + 1;
    public static int Plain(int n) => n + 1;
    public static int Eager(int n) => n + 1;
}
