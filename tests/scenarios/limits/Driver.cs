// Does one thing with a library that Writer made, and prints the result or the exception: `Driver ACTION LIBRARY`.
using System;
using System.Linq;
using System.Reflection;

const BindingFlags Declared = BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

static string Attempt(Func<object?> action)
{
    try
    {
        return $"{action()}";
    }
    catch (Exception error)
    {
        return $"{error.GetType().Name}: {error.Message}";
    }
}

static object? Call(MethodInfo method) => method.Invoke(null, BindingFlags.DoNotWrapExceptions, null, null, null);

static int Reflect(Type type) => type.GetInterfaces().Length + (type.IsEnum ? Enum.GetNames(type).Length : 0) +
    type.GetMembers(Declared).Prepend(type).Sum(member => member.Name.Length + member.GetCustomAttributes(false).Length);

Console.WriteLine(Attempt(() =>
{
    Assembly library = Assembly.LoadFrom(args[1]);
    return args[0] switch
    {
        "load" => library.GetType("Subject"),
        "reflect" => library.GetTypes().Sum(Reflect),
        "run" => Call(library.GetType("Subject")!.GetMethod("Run")!),
        _ => string.Join('\n', library.GetType(args[0])!.GetMethods(Declared).Select(method => $"{method.Name} {Attempt(() => Call(method))}")),
    };
}));
