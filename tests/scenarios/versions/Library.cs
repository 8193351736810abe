// Client.cs is compiled against this library, and then runs with the edition that NEXT makes.
namespace Library;

public interface IGrows
{
    string Old();
#if NEXT
    string Added();
#endif
}

public interface IGrowsGeneric<T>
{
#if NEXT
    T Added<U>(U value);
#endif
}

public interface IGrowsStatic
{
#if NEXT
    static abstract string Added();
#endif
}

public interface IGrowsWithDefault
{
#if NEXT
    string Added() => "default";
#endif
}

public interface IGainsBase
#if NEXT
    : System.IDisposable
#endif
;

#if !NEXT
public interface IGoes;
#endif

public interface IShared { string Name() => "shared"; }

public interface ILeft : IShared { string IShared.Name() => "left"; }

public interface IRight : IShared
{
#if NEXT
    string IShared.Name() => "right";
#endif
}

public interface ITakesBack : IShared
{
#if NEXT
    abstract string IShared.Name();
#endif
}

public abstract class GainsAbstract
{
#if NEXT
    public abstract string Added();
#endif
}

public abstract class LosesOverride : System.Collections.Generic.Comparer<int>
{
#if !NEXT
    public override int Compare(int first, int second) => 0;
#endif
}

public class LosesMethod
{
#if !NEXT
    public virtual void Dispose() { }
#endif
}

public class Entity;

public class Pool<T>
#if NEXT
    where T : Entity
#endif
;

public static class Spawner
{
    public static string Spawn<T>()
#if NEXT
        where T : new()
#endif
        => typeof(T).Name;
}
