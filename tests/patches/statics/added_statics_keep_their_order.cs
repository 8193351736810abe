// Statics that a patch adds are initialized in the order of their declarations, whichever is read first.
_ = Ids.Move;
Test.Patch(args[0]);
Test.Expect("chat 3, trade 2", Ids.Describe);

static class Ids
{
    static int last;
    static int Next() => ++last;

    public static readonly int Move = Next();
#if V2
    public static readonly int Trade = Next();
    public static readonly int Chat = Next();
    public static object Describe() => $"chat {Chat}, trade {Trade}";
#else
    public static object Describe() => "";
#endif
}
