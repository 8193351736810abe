// Stands for a package that an update brings with it.
public static class Extra
{
    public static string Name() => "extra";
}
