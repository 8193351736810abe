// Built twice: plain, and with V2. Each comment that starts with "refused" is a reason that the second build gets.
// Usage: Refused.dll SECOND.dll
using System;
using System.IO;
using System.Runtime.InteropServices;

static class Program
{
#if V2
    static string Build() => "second";
#else
    static string Build() => "first";
#endif

    static void Main(string[] args)
    {
        try
        {
            Graft.HotUpdate.Apply(File.ReadAllBytes(args[0]));
        }
        catch (Graft.HotUpdateException refusal)
        {
            foreach (string reason in refusal.Reasons)
                Console.WriteLine(reason);
        }
        Console.WriteLine($"{Build()} {Type.GetType("Newcomer") != null}");
    }
}

class Animal { public virtual int Legs() => 0; }
class Bird : Animal;
class Sparrow : Hider { public override int Legs() => 2; }

#if V2
class Newcomer;
struct Grown { int a, b; } // refused Grown: the struct's fields or layout changed
struct Reordered { int b, a; } // refused Reordered: the struct's fields or layout changed
[StructLayout(LayoutKind.Sequential, Pack = 1)] struct Packed { long a; } // refused Packed: the struct's fields or layout changed
ref struct Stacked { int a; } // refused Stacked: the struct's fields or layout changed
enum Wide : long { A } // refused Wide: the enum's underlying type changed
[StructLayout(LayoutKind.Sequential)] class Marshalled { int a, b; } // refused Marshalled: the fields or layout of a class with a StructLayout changed
class Moved : Bird; // refused Moved: its base class changed
interface Flipped; // refused Flipped: it changed to or from an interface
class Opened; // refused Opened: it is no longer sealed, abstract or static
class Bound<T> where T : struct; // refused Bound`1: the constraints or variance of its type parameters changed
class Closable { public object Clone() => null; } // refused Closable: it lost an interface that it had when the app started
delegate void Signal(long value); // refused Signal: the delegate's signature changed
class Hider : Animal { public new virtual int Legs() => 1; } // refused Hider::Legs: an existing override would come to override another method

class Members
{
    static int shared; // refused Members::shared: it changed between a static and an instance field
    static int fixedOnce; // refused Members::fixedOnce: the static field is no longer readonly
    [ThreadStatic] static int local; // refused Members::local: it gained or lost ThreadStatic

    ~Members() { } // refused Members::Finalize: a class cannot gain a finalizer
    public virtual void Plain() { } // refused Members::Plain: it became overridable, or started or stopped being an override
    void Generic<T>() where T : class { } // refused Members::Generic: the constraints of its type parameters changed
    [DllImport("other")] static extern void Native(); // refused Members::Native: it changed to or from an extern method, or its DllImport changed
}
#else
struct Grown { int a; }
struct Reordered { int a, b; }
struct Packed { long a; }
struct Stacked { int a; }
enum Wide { A }
[StructLayout(LayoutKind.Sequential)] class Marshalled { int a; }
class Moved : Animal;
class Flipped;
sealed class Opened;
class Bound<T>;
class Closable : ICloneable { public object Clone() => null; }
delegate void Signal(int value);
class Hider : Animal;

class Members
{
    int shared;
    static readonly int fixedOnce;
    static int local;

    public void Plain() { }
    void Generic<T>() { }
    [DllImport("one")] static extern void Native();
}
#endif
