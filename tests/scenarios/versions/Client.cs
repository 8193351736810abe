// Prints which of its types can still be used with the next edition of Library.cs.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Library;

class LacksMethod : IGrows { public string Old() => "old"; }
class HeirOfLacking : LacksMethod;
struct LackingStruct : IGrows { public string Old() => "old"; }
class LacksGeneric<T> : IGrowsGeneric<T[]>;
class LacksStatic : IGrowsStatic;
class LacksDispose : IGainsBase;
abstract class Between : GainsAbstract;
class LacksAbstract : Between;
class LacksOverride : LosesOverride;
class LacksInherited : LosesMethod, IDisposable;
class Optional : IGoes, IDisposable { public void Dispose() { } }
class WrongPool : Pool<string>;

class TakesDefault : IGrowsWithDefault;
class Ambiguous : ILeft, IRight;
class AbstractAgain : ITakesBack;
class GivesAgain : ITakesBack { public string Name() => "again"; }
class Foresaw : IGrows { public string Old() => "old"; public virtual string Added() => "added"; }
class Player : Entity { public Pool<Player> Others = new(); }

static class Program
{
    static void Try(Func<object> action, [CallerArgumentExpression(nameof(action))] string text = "")
    {
        try { Console.WriteLine($"{text}: {action()}"); }
        catch (Exception thrown) when (thrown.GetType() == typeof(TypeLoadException) && thrown.Message.Contains("implement"))
        {
            string[] quoted = thrown.Message.Split('\'');
            Console.WriteLine($"{text}: {quoted[1]} is lacking in {quoted[3]} from {quoted[5]}");
        }
        catch (Exception thrown) { Console.WriteLine($"{text}: {thrown.GetType().Name}"); }
    }

    static string Spawn<T>() => Spawner.Spawn<T>();

    static void Main()
    {
        Try(() => new LacksMethod());
        Try(() => new LacksMethod().Old());
        Try(() => new HeirOfLacking());
        Try(() => new LackingStruct[1]);
        Try(() => (LackingStruct?)default(LackingStruct));
        Try(() => new LacksGeneric<int>());
        Try(() => new LacksStatic());
        Try(() => new LacksDispose());
        Try(() => new LacksAbstract());
        Try(() => new LacksOverride());
        Try(() => new LacksInherited());
        Try(() => (object)new Optional() is IDisposable);
        Try(() => (object)new List<Optional>() is IEnumerable<IDisposable>);
        Try(() => typeof(IEnumerable<IDisposable>).IsAssignableFrom(typeof(List<Optional>)));
        Try(() => new WrongPool());
        Try(() => new Pool<int>());
        Try(() => Spawner.Spawn<string>());
        Try(() => Spawn<Uri>());

        Try(() => new TakesDefault());
        Try(() => new Ambiguous());
        Try(() => ((IShared)new Ambiguous()).Name());
        Try(() => new AbstractAgain());
        Try(() => ((IShared)new AbstractAgain()).Name());
        Try(() => ((IShared)new GivesAgain()).Name());
        Try(() => new Foresaw());
        Try(() => new Player().Others);
        Try(() => Spawner.Spawn<Player>());

        try { typeof(Program).Assembly.GetTypes(); }
        catch (ReflectionTypeLoadException thrown)
        {
            Console.WriteLine(string.Join(" ", thrown.Types.Where(type => type != null).Select(type => type.Name)));
        }
    }
}
