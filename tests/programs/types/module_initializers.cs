// Each way to reach a freshly loaded module from outside runs its initializer first.
using System;
using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

Try("set", fresh => { Field(fresh, "Plain").SetValue(null, 1); return Field(fresh, "Plain").GetValue(null); });
Try("thread static", fresh => Field(fresh, "PerThread").GetValue(null));
Try("with a constructor", fresh => fresh.GetType("Late").GetField("Value").GetValue(null));
Try("compiled read", fresh => Run(Expression.Field(null, fresh.GetType("Late").GetField("Value"))));
Try("compiled write", fresh => Run(Expression.Assign(Expression.Field(null, Field(fresh, "Plain")), Expression.Constant(2))));
Try("uninitialized", fresh => RuntimeHelpers.GetUninitializedObject(fresh.GetType("Settings")) != null);
Try("generic argument", fresh => Run(Expression.Call(typeof(Settings), "Starts", [fresh.GetType("Settings")])));
Try("metadata alone", fresh => Field(fresh, "Plain").Name);

static FieldInfo Field(Assembly assembly, string name) => assembly.GetType("Settings").GetField(name);
static int Run(Expression body) => Expression.Lambda<Func<int>>(body).Compile()();

static void Try(string way, Func<Assembly, object> use)
{
    AppContext.SetData("starts", 0);
    object result = use(new AssemblyLoadContext(null).LoadFromAssemblyPath(typeof(Settings).Assembly.Location));
    Console.WriteLine($"{way}: {result}, started {AppContext.GetData("starts")}");
}

public class Settings
{
    public static int Plain;
    [ThreadStatic] public static int PerThread;

    public static int Starts<T>() => (int)AppContext.GetData("starts");

    [ModuleInitializer]
    internal static void Prepare()
    {
        AppContext.SetData("starts", (AppContext.GetData("starts") as int? ?? 0) + 1);
        Plain = PerThread = 11;
        Late.Value += 100;
    }
}

public static class Late
{
    public static int Value;

    static Late() => Value = 5;
}
