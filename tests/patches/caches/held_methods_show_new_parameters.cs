// Members that the app took before the patches, and type parameters, show each build's defaults and attributes.
using System;
using System.Reflection;

Delegate lambda = Routes.Page();
MethodBase[] held = [lambda.Method, typeof(Pool<>).GetMethod("Rent"), typeof(Pool<int>).GetConstructors()[0], Instance()];
Test.Expect("1 1 1 1 1 1 1", Show);
Test.Patch(args[0]);
Test.Expect("2 2 2 2 2 2 2", Show);
Test.Patch(typeof(Routes).Assembly.Location);
Test.Expect("1 1 1 1 1 1 1", Show);

static MethodInfo Instance() => typeof(Pool<int>).GetMethod("Rent").MakeGenericMethod(typeof(string));
static int SizeOf(Type parameter) => parameter.GetCustomAttribute<SizeAttribute>().Value;

object Show() =>
    string.Join(' ', Array.ConvertAll([.. held, Instance()], (MethodBase method) => method.GetParameters()[0].DefaultValue)) +
    $" {SizeOf(typeof(Pool<>).GetGenericArguments()[0])} {SizeOf(held[1].GetGenericArguments()[0])}";

class SizeAttribute(int value) : Attribute { public int Value => value; }

static class Routes
{
#if V2
    public const int Size = 2;
#else
    public const int Size = 1;
#endif
    public static Delegate Page() => (int size = Size) => size;
}

class Pool<[Size(Routes.Size)] T>(int size = Routes.Size)
{
    public static void Rent<[Size(Routes.Size)] U>(int size = Routes.Size) { }
}
