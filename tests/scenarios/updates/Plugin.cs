// Loaded by its path in the shipped folder. NEEDY uses a part of the framework that did not ship.
public static class Plugin
{
#if V2
    public static string Name() => "new plug-in";
#elif NEEDY
    public static string Name() => System.Net.Mail.MailAddress.TryCreate("", out _).ToString();
#else
    public static string Name() => "old plug-in";
#endif
}
