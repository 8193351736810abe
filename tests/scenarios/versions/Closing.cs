// A library whose next edition hides what the first had in the open.
#if NEXT
public static class Bank
{
    static int Gold = 5;
    internal static int Interest() => Gold;
    public static int Rate() => 2;
}

class Ledger;

interface IAudited;
#else
public static class Bank
{
    public static int Gold = 5;
    public static int Interest() => Gold;
    public static int Rate() => 2;
}

public class Ledger;

public interface IAudited;
#endif
