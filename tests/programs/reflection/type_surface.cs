// What reflection says about every kind of type, and about each member of a few.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Zoo
{
    public interface IFeed<in T> { void Feed(T food); int Meals => 3; static abstract string Kind(); static int Count; }
    public delegate ref T Picker<T>(T[] items, out bool found);
    [Flags] public enum Diet : sbyte { Meat = -128, None = 0, Plants = 1, All = -1 }

    [Guid("0f8fad5b-d9cb-469f-a165-70867728950e")]
    public abstract class Animal<TFood> where TFood : class, IComparable<TFood>, new()
    {
        public static int Born;
        [ThreadStatic] protected static string Keeper;
        public const double Pi = 3.25;
        internal readonly TFood Favourite;
        private volatile int secret;
        static long Last = 4;
        protected Animal(TFood food) => Favourite = food;
        public event Action<TFood> Fed;
        public virtual string Name { get; protected set; }
        public virtual object Home => null;
        public int Legs { get; init; }
        public abstract TFood this[int day, params string[] tags] { get; }
        public virtual TOut Digest<TOut>(in TFood food, TOut waste = default) where TOut : struct => waste;
        protected virtual void Sleep(int hours = 8, string place = "den", Diet diet = Diet.Meat, decimal cost = 1.5m) { }
        public class Cub<TToy> { public struct Paw { } }
        private enum Mood { }
    }

    public class Hay : IComparable<Hay> { public int CompareTo(Hay other) => 0; }

    public class Horse() : Animal<Hay>(null), IFeed<Hay>, IFeed<string>, IDisposable
    {
        public override string Name => "horse";
        public override string Home => "stable";
        public new long Legs => 4;
        public override Hay this[int day, params string[] tags] => null;
        public sealed override TOut Digest<TOut>(in Hay food, TOut waste) => waste;
        protected new virtual void Sleep(int hours, string place, Diet diet, decimal cost) { }
        public void Feed(Hay food) { }
        void IFeed<string>.Feed(string food) { }
        int IFeed<string>.Meals => 1;
        public static string Kind() => "";
        public virtual void Dispose() { }
    }

    public class Pony : Horse
    {
        public override void Dispose() { }
        protected override void Sleep(int hours, string place, Diet diet, decimal cost) { }
    }

    [StructLayout(LayoutKind.Explicit, Size = 32, Pack = 2)]
    unsafe struct Tag : IEquatable<Tag>
    {
        [FieldOffset(0)] public int* Chip;
        [FieldOffset(8), MarshalAs(UnmanagedType.ByValArray, SizeConst = 4, ArraySubType = UnmanagedType.U1)] public byte[] Code;
        [FieldOffset(16)] public delegate* unmanaged[Cdecl, SuppressGCTransition]<in int, out long, void> Reader;
        public bool Equals(Tag other) => true;
        public override string ToString() => "";

        [DllImport("scanner", EntryPoint = "scan", SetLastError = true, CharSet = CharSet.Unicode)]
        static extern int Scan([In, MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 1)] int[] codes, int count, [MarshalAs(UnmanagedType.LPArray)] int[] rest);
    }
}

static unsafe class Program
{
    const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.FlattenHierarchy;

    static string List<T>(IEnumerable<T> items) => $"[{string.Join(", ", items)}]";

    static void Try(string label, Func<object> action)
    {
        try { Console.WriteLine($"{label}: {action() ?? "null"}"); }
        catch (Exception error) { Console.WriteLine($"{label}: {error.GetType().Name}"); }
    }

    static void Describe(Type type)
    {
        Console.WriteLine($"{type} | {type.Name} | {type.Namespace} | {type.FullName} | {type.AssemblyQualifiedName}");
        var truths = typeof(Type).GetProperties().Where(p => p.PropertyType == typeof(bool) && (bool)p.GetValue(type));
        Console.WriteLine($"  {List(truths.Select(p => p.Name).Order(StringComparer.Ordinal))}");
        Console.WriteLine($"  {type.Attributes} | base {type.BaseType} | in {type.DeclaringType} | of {type.GetElementType()} | {type.MetadataToken >> 24} {type.Module}");
        Console.WriteLine($"  {List(type.GetGenericArguments())} {List(type.GetInterfaces())} {type.GetMembers(All).Length}");
        if (type.IsGenericParameter)
            Console.WriteLine($"  {type.GenericParameterPosition} {type.GenericParameterAttributes} {type.DeclaringMethod} {List(type.GetGenericParameterConstraints())}");
        if (type.AssemblyQualifiedName != null) Console.WriteLine($"  found again: {Type.GetType(type.AssemblyQualifiedName) == type}");
    }

    static string Describe(ParameterInfo parameter) =>
        $"{parameter} {parameter.Attributes} ={parameter.DefaultValue} {List(parameter.GetRequiredCustomModifiers())} {List(parameter.GetCustomAttributesData())}";

    static string Origin(MethodInfo method) => method == null ? "-" : $"{method.DeclaringType}.{method.Name}";

    static void DescribeMembers(Type type)
    {
        Console.WriteLine($"== {type}");
        foreach (MemberInfo member in type.GetMembers(All).Where(member => member.DeclaringType.Assembly == type.Assembly))
        {
            Console.WriteLine($"{member.MemberType} {member} in {member.DeclaringType} {List(member.GetCustomAttributesData())}");
            Console.WriteLine("  " + member switch
            {
                MethodInfo m => $"{m.Attributes} {m.CallingConvention} {m.MethodImplementationFlags} from {Origin(m.GetBaseDefinition())} {Describe(m.ReturnParameter)} {List(m.GetParameters().Select(Describe))}",
                ConstructorInfo c => $"{c.Attributes} {List(c.GetParameters().Select(Describe))}",
                PropertyInfo p => $"{Origin(p.GetMethod)} {Origin(p.SetMethod)} {List(p.GetIndexParameters())}",
                FieldInfo f => $"{f.Attributes} {List(f.GetRequiredCustomModifiers())} {(f.IsLiteral ? f.GetRawConstantValue() : "")}",
                EventInfo e => $"{e.EventHandlerType} {Origin(e.AddMethod)}",
                _ => "",
            });
        }
        foreach (Type implemented in type.IsInterface ? [] : type.GetInterfaces().Where(_ => !type.IsEnum && !type.IsArray))
        {
            InterfaceMapping map = type.GetInterfaceMap(implemented);
            Console.WriteLine($"map {implemented} {List(map.InterfaceMethods.Zip(map.TargetMethods, (from, to) => $"{from.Name}={Origin(to)}"))}");
        }
    }

    static void Constructions()
    {
        Try("constraint", () => typeof(Zoo.Animal<>).MakeGenericType(typeof(string)));
        Try("struct constraint", () => typeof(Nullable<>).MakeGenericType(typeof(int?)));
        Try("pointer argument", () => typeof(List<>).MakeGenericType(typeof(int*)));
        Try("span argument", () => typeof(List<>).MakeGenericType(typeof(Span<int>)));
        Try("span allowed", () => typeof(Action<>).MakeGenericType(typeof(Span<int>)));
        Try("own parameters", () => typeof(List<>).MakeGenericType(typeof(List<>).GetGenericArguments()) == typeof(List<>));
        Try("void vector", () => typeof(void).MakeArrayType());
        Try("span vector", () => typeof(Span<int>).MakeArrayType());
        Try("byref vector", () => typeof(int).MakeByRefType().MakeArrayType());
        Try("byref byref", () => typeof(int).MakeByRefType().MakeByRefType());
        Try("rank", () => typeof(int).MakeArrayType(33));
        MethodInfo digest = typeof(Zoo.Horse).GetMethod("Digest");
        Try("method", () => digest.MakeGenericMethod(typeof(Guid)));
        Try("method constraint", () => digest.MakeGenericMethod(typeof(string)));
        Try("method definition", () => digest.MakeGenericMethod(typeof(int)).GetGenericMethodDefinition() == digest);
        Try("handle", () => MethodBase.GetMethodFromHandle(typeof(List<int>).GetMethod("Add").MethodHandle, typeof(List<int>).TypeHandle));
        Try("handle in another instance", () => MethodBase.GetMethodFromHandle(typeof(List<>).GetMethod("Add").MethodHandle, typeof(List<Guid>).TypeHandle));
        Try("no such interface", () => typeof(Zoo.Hay).GetInterfaceMap(typeof(IDisposable)));
        Try("guid", () => typeof(Zoo.Animal<Zoo.Hay>).GUID);
        Try("layout", () => typeof(Zoo.Tag).StructLayoutAttribute is var layout ? (layout.Value, layout.Size, layout.Pack) : default);
        Try("enum", () => List(Enum.GetValues<Zoo.Diet>()) + List(Enum.GetNames<Zoo.Diet>()));
        Type reader = typeof(Zoo.Tag).GetField("Reader").GetModifiedFieldType();
        Try("conventions", () => List(reader.GetFunctionPointerCallingConventions()));
        Try("modifiers", () => List(reader.GetFunctionPointerParameterTypes().Select(p => List(p.GetRequiredCustomModifiers()))));
        foreach (string name in new[] { "Zoo.Animal`1+Cub`1+Paw[Zoo.Hay,System.Int32][,]*&", "zoo.ANIMAL`1+mood", "system.uri, System.Runtime", "Zoo.Yeti", "Zoo.Hay, Nowhere", "Zoo.Hay[[" })
        {
            Try(name, () => Type.GetType(name, throwOnError: true));
            Try(name, () => Type.GetType(name, throwOnError: false, ignoreCase: true));
        }
    }

    static void Body<T>(byte[] data)
    {
        T[] items = null;
        try { fixed (byte* bytes = data) Console.Write(bytes[items.Length]); }
        catch (NullReferenceException) when (data != null) { }
        catch (InvalidCastException) { }
        finally { Console.WriteLine($"{MethodBase.GetCurrentMethod()} {items}"); }
    }

    static void Bodies()
    {
        Body<int>([1]);
        MethodInfo method = typeof(Program).GetMethod(nameof(Body), All).MakeGenericMethod(typeof(Guid));
        MethodBody body = method.GetMethodBody();
        Console.WriteLine($"{body.MaxStackSize} {body.InitLocals} {List(body.LocalVariables)} {List(body.ExceptionHandlingClauses)}");
        Console.WriteLine(Convert.ToHexString(body.GetILAsByteArray()));
        Console.WriteLine(typeof(IDisposable).GetMethod("Dispose").GetMethodBody() == null);

        Module module = typeof(Program).Module;
        foreach (int token in new[] { 0x01000001, 0x02000003, 0x04000001, 0x06000002, 0x0A000001, 0x1B000001, 0x2B000001, 0x06FFFFFF, typeof(Zoo.Diet).GetField("Meat").MetadataToken })
            Try($"{token:X8}", () => module.ResolveMember(token, [typeof(Zoo.Hay), typeof(int)], [typeof(long)]));
        Try("string", () => module.ResolveString(0x70000001));
        Try("signature", () => Convert.ToHexString(module.ResolveSignature(body.LocalSignatureMetadataToken)));
    }

    static void Main()
    {
        Type food = typeof(Zoo.Animal<>).GetGenericArguments()[0];
        Type[] kinds =
        [
            typeof(object), typeof(void), typeof(Zoo.Diet), typeof(Zoo.Tag), typeof(Zoo.Tag?), typeof(Span<char>), typeof(Zoo.Pony), typeof(Zoo.IFeed<>),
            typeof(Zoo.Picker<string>), typeof(Zoo.Animal<>), typeof(Zoo.Animal<Zoo.Hay>.Cub<int[]>.Paw), typeof(Zoo.Animal<>.Cub<>),
            typeof(Zoo.Hay[]), typeof(int[,][]), typeof(int).MakeArrayType(1), typeof(Zoo.Tag**), typeof(int*[]), typeof(Zoo.Hay).MakeByRefType(),
            typeof(delegate*<int, Zoo.Hay>), typeof(delegate* unmanaged<void>), food, food.MakeArrayType(), typeof(List<>).MakeGenericType(food),
            typeof(Zoo.Horse).GetMethod("Digest").GetGenericArguments()[0],
        ];
        foreach (Type type in kinds) Describe(type);
        foreach (Type type in typeof(Program).Assembly.GetTypes().Where(type => type.Namespace == "Zoo")) DescribeMembers(type);
        DescribeMembers(typeof(Zoo.Hay[,]));
        DescribeMembers(typeof(Zoo.Hay[][]));
        Constructions();
        Bodies();
    }
}
