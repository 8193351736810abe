// Changes under Whole.cs, which is not rebuilt.
public struct Extent
{
#if V2
    public long Depth;
#endif
    public long Width;
}

#if V2
public enum Mode : long;

public interface ITagged : System.ICloneable
{
    object System.ICloneable.Clone() => this;
}
#else
public enum Mode : byte;

public interface ITagged;
#endif

public static class Limits
{
    public static int Of<T>()
#if V2
        where T : System.IDisposable
#endif
        => 1;
}
