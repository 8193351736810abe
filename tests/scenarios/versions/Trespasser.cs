// Built against the first edition of Closing.cs.
using System;
using System.Runtime.CompilerServices;

static class Trespasser
{
    class Heir : Ledger;

    class Audited : IAudited;

    [MethodImpl(MethodImplOptions.NoInlining)] static object Field() => Bank.Gold;
    [MethodImpl(MethodImplOptions.NoInlining)] static object Method() => Bank.Interest();
    [MethodImpl(MethodImplOptions.NoInlining)] static object Type() => new Ledger[1];
    [MethodImpl(MethodImplOptions.NoInlining)] static object Base() => new Heir().ToString();
    [MethodImpl(MethodImplOptions.NoInlining)] static object Interface() => new Audited().ToString();
    [MethodImpl(MethodImplOptions.NoInlining)] static object Open() => Bank.Rate();

    static void Main()
    {
        foreach (Func<object> use in new[] { Field, Method, Type, Base, Interface, Open })
        {
            try { Console.WriteLine(use()); }
            catch (MemberAccessException error) { Console.WriteLine($"{error.GetType()}: {error.Message}"); }
            catch (TypeAccessException error) { Console.WriteLine($"{error.GetType()}: {error.Message}"); }
            catch (TypeLoadException error) { Console.WriteLine(error.GetType()); }
        }
    }
}
