// A generic class that gains a field, and of which an object exists before late_host.c opens the module.
class Bag<T>
{
#if V2
    public object Owner = "owner";
#endif
    public int Count = 42;

    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    public int Read() => Count;
}

static class Late
{
    static Bag<string> bag;

    static int Before() => (bag = new Bag<string>()).Count;

    static int After() => bag.Read();
}
