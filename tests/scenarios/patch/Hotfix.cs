// Built plain, and with one of two hotfixes for `graft diff --require-live` to judge.
public static class Rules
{
#if TUNED
    public static readonly int[] Damage = [25, 50];
#else
    public static readonly int[] Damage = [10, 20];
#endif
}

public static class Save
{
#if HOPELESS
    public static readonly int Seed = System.Environment.TickCount + 2;
#else
    public static readonly int Seed = System.Environment.TickCount + 1;
#endif
}
