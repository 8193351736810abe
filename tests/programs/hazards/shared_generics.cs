// Native code has one body for all reference types. Here it matters which they are, and whether two are the same.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

interface IName<in T> { string Name(T value); string Fallback() => $"default {typeof(T).Name}"; }
interface IMake<in T> { static abstract string Make(); }
struct Twice<T> : IName<object>, IName<List<T>>, IMake<object>, IMake<List<T>>
{
    public int Calls;
    string IName<List<T>>.Name(List<T> value) => $"list {Calls++}";
    string IName<object>.Name(object value) => $"any {Calls++}";
    static string IMake<List<T>>.Make() => "list";
    static string IMake<object>.Make() => "any";
}
struct Only<T> : IName<T> { public int Calls; public string Name(T value) => $"{typeof(T).Name} {Calls++}"; public string Fallback() => $"own {Calls++}"; }
struct Either : IName<object>, IName<string> { public string Name(object value) => "object"; public string Name(string value) => "string"; }
class Open<T> : IName<T> { public string Name(T value) => "open"; public virtual string Both<U>() => $"{typeof(T).Name} {typeof(U).Name}"; }
sealed class Closed<T> : Open<T>, IName<string> { string IName<string>.Name(string value) => "closed"; public override string Both<U>() => $"{base.Both<T[]>()} {typeof(U).Name}"; }
class Count<T> { public static int Value; [ThreadStatic] public static int Mine; public static readonly string Label; static Count() => Console.Write(Label = $"<{typeof(T).Name}>"); }
class Fault<T> : Exception;

static class Program
{
    static string Try(Func<object> test)
    {
        try { return $"{test()}"; }
        catch (Exception error) { return error.GetType().Name[..7]; }
    }

    static string Name<TNamer, T>(TNamer namer) where TNamer : IName<T> => $"{namer.Name(default)}/{namer.Fallback()}/{namer.Name(default)}";
    static string Make<TMaker, T>() where TMaker : IMake<T> => TMaker.Make();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Dispatch<A, B>() where A : class where B : class, A => string.Join(", ",
        Name<Twice<A>, List<A>>(default), Name<Twice<A>, List<B>>(default), Name<Twice<A>, B>(default), Name<Only<A>, B>(default),
        Make<Twice<A>, List<B>>(), Make<Twice<A>, List<string>>(), Name<Closed<A>, A>(new()), ((IName<List<B>>)new Twice<A>()).Name(null), ((Open<A>)new Closed<A>()).Both<B>());

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Boxed<T>() where T : class => ((IName<T>)(object)new Either()).Name(null);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Mutated<A, B>() where A : class where B : class, A => Name<Only<A>, B>(default);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Identity<A, B>() => string.Join(" ",
        typeof(A) == typeof(B), typeof(A) == typeof(string), typeof(A[]) == typeof(B), typeof(List<A>) == typeof(List<B>), typeof(A) == typeof(List<B>),
        typeof(KeyValuePair<A, int>) == typeof(KeyValuePair<string, int>), typeof(A).IsAssignableFrom(typeof(B)), typeof(A).IsGenericType, typeof(A).IsArray,
        new List<A>() is IEnumerable<B>, new A[0] is B[], (object)default(Only<A>) is Only<B>, (object)"s" is A, (object)1 is A, new Closed<A>().GetType() == typeof(Closed<B>));

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Statics<A, B>()
    {
        Count<A>.Value = Count<A>.Mine = 1;
        int sum = 0;
        for (int i = 0; i < 9; i++) { sum += Count<A>.Value + Count<A>.Mine * 100; Count<B>.Value++; Count<B>.Mine++; Count<string>.Value += 2; }
        return $"{sum} {Count<A>.Label}";
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Casts<A, B>(A a, B b) => string.Join(" ",
        Try(() => (Only<B>)(object)default(Only<A>)), Try(() => (Only<B>?)(object)default(Only<A>)), Try(() => (B)(object)a),
        Try(() => ((object[])(object)new A[1])[0] = b), Try(() => ((A[])(object)new B[1])[0] = a), Try(() => new Span<A>((A[])(object)new B[1]).Length),
        Try(() => { try { throw new Fault<A>(); } catch (Fault<B>) { return "caught"; } }),
        Try(() => { try { throw new Fault<A>(); } catch (Exception error) when (error is Fault<B>) { return "filtered"; } }),
        Try(() => (new A[1, 1] { { a } }).GetType().Name), Try(() => Activator.CreateInstance<A>()), Try(() => EqualityComparer<A>.Default.GetType().Name));

    static void All<A, B>(A a, B b) => Console.WriteLine($"{Identity<A, B>()}\n{Statics<A, B>()}\n{Casts(a, b)}");

    static void Main()
    {
        Console.WriteLine($"{Dispatch<object, object>()}\n{Dispatch<object, Version>()}\n{Dispatch<object, string>()}\n{Dispatch<string, string>()}");
        Console.WriteLine($"{Boxed<string>()} {Boxed<Version>()} {Mutated<object, string>()} {Name<Only<string>, string>(default)} {Name<Either, string>(default)}");
        All("a", "b");
        All<object, string>(1, "b");
        All<string, object>("a", 2);
        All<string, string[]>("a", []);
        All<List<Version>, Version>([], new());
        All<IComparable, IComparable>(1, "b");
    }
}
