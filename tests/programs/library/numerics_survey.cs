// Calls every public member of the System.Numerics vector types, and of Vector128 for floats, with seeded
// arguments that include zeros, infinities and NaNs. Each line is a hash of one member's results.
// With a member's name as the argument, it prints each of that member's calls.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;

internal static class NumericsSurvey
{
    private const int Calls = 40;

    private static readonly float[] Special =
    {
        0f, -0f, 0f, -0f, 1f, -1f, 0.5f, 2.5f, float.NaN, float.PositiveInfinity, float.NegativeInfinity,
        float.Epsilon, float.MaxValue, float.MinValue,
    };

    // .NET computes these in a way that depends on the processor, so only their first digits are compared.
    private static readonly string[] Approximate = { "CreateSkew", "Invert" };

    private static uint state;
    private static int specialOneIn;

    private static uint Next(uint bound)
    {
        state = state * 1664525 + 1013904223;
        return (state >> 8) % bound;
    }

    private static float Real() => specialOneIn > 0 && Next((uint)specialOneIn) == 0
        ? Special[Next((uint)Special.Length)]
        : (Next(200001) - 100000f) / 31013f;

    private static Vector4 Four() => new Vector4 { X = Real(), Y = Real(), Z = Real(), W = Real() };

    private static readonly Dictionary<Type, Func<object>> Makers = new()
    {
        [typeof(float)] = () => Real(),
        [typeof(int)] = () => (int)Next(6) - 1,
        [typeof(byte)] = () => (byte)Next(5),
        [typeof(MidpointRounding)] = () => (MidpointRounding)Next(5),
        [typeof(Vector2)] = () => new Vector2 { X = Real(), Y = Real() },
        [typeof(Vector3)] = () => new Vector3 { X = Real(), Y = Real(), Z = Real() },
        [typeof(Vector4)] = () => Four(),
        [typeof(Quaternion)] = () => Unsafe.BitCast<Vector4, Quaternion>(Four()),
        [typeof(Plane)] = () => Unsafe.BitCast<Vector4, Plane>(Four()),
        [typeof(Vector128<float>)] = () => Unsafe.BitCast<Vector4, Vector128<float>>(Four()),
        [typeof(Vector128<int>)] = () => Vector128.Create(new[] { (int)Next(6) - 1, (int)Next(5), (int)Next(4), 0 }),
        [typeof(Matrix3x2)] = () => new Matrix3x2(Real(), Real(), Real(), Real(), Real(), Real()),
        [typeof(Matrix4x4)] = () => Matrix4x4.Create(Four(), Four(), Four(), Four()),
    };

    private static string Show(object? value, bool roughly) => value switch
    {
        null => "null",
        float real when float.IsNaN(real) => "NaN",
        float real when roughly => real.ToString("E1", CultureInfo.InvariantCulture),
        float real => BitConverter.SingleToUInt32Bits(real).ToString("x8"),
        Vector128<float> vector => Show(Unsafe.BitCast<Vector128<float>, Vector4>(vector), roughly),
        _ when value.GetType().IsPrimitive || value is Enum => value.ToString()!,
        _ => string.Join(" ", value.GetType()
            .GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)
            .Select(field => Show(field.GetValue(value), roughly))),
    };

    private static Type Plain(ParameterInfo parameter) =>
        parameter.IsOut ? parameter.ParameterType.GetElementType()! : parameter.ParameterType;

    private static string Call(MethodBase method, bool roughly, bool verbose)
    {
        object? target = method.IsStatic || method.IsConstructor ? null : Makers[method.DeclaringType!]();
        object?[] arguments = method.GetParameters().Select(parameter => Makers[Plain(parameter)]()).ToArray();
        if (Next(8) == 0 && arguments.Length > 0 && (target ?? arguments[0])!.GetType() == arguments[^1]!.GetType())
            arguments[^1] = target ?? arguments[0];
        if (verbose)
            Console.Write(string.Join(", ", arguments.Prepend(target).Select(value => Show(value, false))) + " -> ");
        try
        {
            object? result = method is ConstructorInfo constructor
                ? constructor.Invoke(arguments)
                : method.Invoke(target, arguments);
            var outputs = method.GetParameters().Where(p => p.IsOut).Select(p => arguments[p.Position]);
            return string.Join(", ", outputs.Append(result).Append(target).Select(value => Show(value, roughly)));
        }
        catch (TargetInvocationException failure)
        {
            return failure.InnerException!.GetType().Name;
        }
    }

    // The lanes that "Unsafe" leaves, and what "Native" makes of special values, are the processor's choice.
    private static bool IsDefined(MethodBase method) =>
        !method.Name.Contains("Unsafe") && 
        method.Name is not ("ShuffleNative" or "ConvertToUInt32Native" or "GetHashCode" or "ToString") &&
        (method as MethodInfo)?.ReturnType.Name != "Vector`1" &&
        method.GetParameters().All(parameter => Makers.ContainsKey(Plain(parameter)));

    private static MethodBase ForFloats(MethodBase method) => method is MethodInfo { IsGenericMethod: true } generic
        ? generic.MakeGenericMethod(generic.GetGenericArguments().Select(_ => typeof(float)).ToArray())
        : method;

    private static void Survey(MethodBase method, string name, string? chosen)
    {
        bool roughly = Approximate.Contains(method.Name) || name.StartsWith("Plane.Transform(Plane, Matrix4x4");
        ulong hash = 14695981039346656037;
        state = 1;
        for (int i = 0; i < Calls; i++)
        {
            specialOneIn = roughly || method.Name.EndsWith("Native") ? 0 : new[] { 0, 0, 6, 1 }[i % 4];
            string outcome = Call(method, roughly, chosen != null);
            if (chosen != null)
                Console.WriteLine(outcome);
            foreach (char c in outcome)
                hash = (hash ^ c) * 1099511628211;
        }
        Console.WriteLine($"{name} {hash:x16}");
    }

    private static void Main(string[] args)
    {
        const BindingFlags Declared =
            BindingFlags.Public | BindingFlags.Static | BindingFlags.Instance | BindingFlags.DeclaredOnly;
        Type[] types =
        {
            typeof(Vector2), typeof(Vector3), typeof(Vector4), typeof(Quaternion), typeof(Plane), typeof(Matrix3x2),
            typeof(Matrix4x4), typeof(Vector128<float>), typeof(Vector128), typeof(Vector),
        };
        var members =
            from type in types
            from declared in type.GetMembers(Declared).OfType<MethodBase>()
            let method = ForFloats(declared)
            where IsDefined(method) && method.Name != "get_IsHardwareAccelerated"
            let parameters = string.Join(", ", method.GetParameters().Select(p => p.ParameterType.Name))
            select (Method: method, Name: $"{type.Name}.{method.Name}({parameters})");
        foreach (var (method, name) in members.OrderBy(member => member.Name, StringComparer.Ordinal))
        {
            if (args.Length == 0 || name.StartsWith(args[0]))
                Survey(method, name, args.FirstOrDefault());
        }
    }
}
