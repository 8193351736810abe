// Seeded families of classes and interfaces, with the overrides that IL allows and C# does not write:
// reused and new slots, explicit overrides, interfaces listed again, default methods and variance.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using static System.Reflection.MethodAttributes;

class Family(ModuleBuilder module, int seed)
{
    const MethodAttributes Overridable = Public | Virtual | HideBySig;
    static readonly string[] Names = ["A", "B"];
    static readonly Type[] Arguments = [typeof(object), typeof(string), typeof(Exception)];

    readonly Random random = new(seed);
    readonly List<TypeBuilder> types = [];
    readonly List<(Type Interface, MethodInfo Method)> interfaceMethods = [];
    readonly List<MethodInfo> classMethods = [];
    readonly Dictionary<Type, Type[]> inherited = [];

    bool Chance(int percent) => random.Next(100) < percent;

    static MethodBuilder Define(TypeBuilder type, string name, MethodAttributes attributes)
    {
        MethodBuilder method = type.DefineMethod(name, attributes, typeof(string), []);
        if (attributes.HasFlag(Abstract)) return method;
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldstr, $"{type.Name}.{name}");
        il.Emit(OpCodes.Ret);
        return method;
    }

    TypeBuilder NewType(string name, TypeAttributes attributes, Type parent = null)
    {
        types.Add(module.DefineType($"F{seed}.{name}", TypeAttributes.Public | attributes, parent));
        return types[^1];
    }

    TypeBuilder NewInterface(string name) => NewType(name, TypeAttributes.Interface | TypeAttributes.Abstract);

    // Lists some interfaces, and returns all that the type then has.
    Type[] Implement(TypeBuilder type, int percent)
    {
        Type[] chosen = [.. inherited.Keys.Where(_ => Chance(percent))];
        random.Shuffle(chosen);
        Type[] all = [.. chosen.SelectMany(one => inherited[one].Prepend(one)).Distinct()];
        foreach (Type one in Chance(50) ? all : chosen) type.AddInterfaceImplementation(one);
        return all;
    }

    void Override(TypeBuilder type, IEnumerable<MethodInfo> candidates, int percent, MethodAttributes attributes)
    {
        int count = 0;
        foreach (MethodInfo declared in candidates.Where(_ => Chance(percent)).ToArray())
            type.DefineMethodOverride(Define(type, $"x{count++}", attributes), declared);
    }

    IEnumerable<MethodInfo> MethodsOf(IEnumerable<Type> interfaces) =>
        interfaceMethods.Where(entry => interfaces.Contains(entry.Interface)).Select(entry => entry.Method);

    void MakeInterfaces()
    {
        TypeBuilder variant = NewInterface("V`1");
        variant.DefineGenericParameters("T")[0].SetGenericParameterAttributes(GenericParameterAttributes.Covariant);
        MethodInfo method = Define(variant, "A", Overridable | NewSlot);
        foreach (Type argument in Arguments)
        {
            Type instance = variant.MakeGenericType(argument);
            inherited[instance] = [];
            interfaceMethods.Add((instance, TypeBuilder.GetMethod(instance, method)));
        }
        for (int i = 0; i < 4; i++)
        {
            TypeBuilder type = NewInterface($"I{i}");
            inherited[type] = Implement(type, 30);
            Override(type, MethodsOf(inherited[type]), 40, Private | Virtual | Final | (Chance(15) ? Abstract : 0));
            interfaceMethods.Add((type, Define(type, Names[random.Next(Names.Length)], Overridable | NewSlot)));
        }
    }

    public void Make()
    {
        MakeInterfaces();
        Type parent = typeof(object);
        var interfaces = new HashSet<Type>();
        for (int i = 0; i < 5; i++)
        {
            TypeBuilder type = NewType($"C{i}", TypeAttributes.Class, parent);
            interfaces.UnionWith(Implement(type, 20));
            Override(type, MethodsOf(interfaces), 15, Private | Virtual | Final | NewSlot);
            MethodInfo[] earlier = [.. classMethods];
            foreach (string name in Names.Where(_ => Chance(55)))
            {
                bool isNew = Chance(40);
                MethodBuilder method = Define(type, name, Overridable | (isNew ? NewSlot : 0));
                classMethods.Add(method);
                MethodInfo[] others = [.. earlier.Where(other => other.Name != name)];
                if (isNew && others.Length > 0 && Chance(40))
                    type.DefineMethodOverride(method, others[random.Next(others.Length)]);
            }
            parent = type;
        }

        TypeBuilder calls = NewType("Calls", TypeAttributes.Class);
        int count = 0;
        foreach (var (owner, method) in interfaceMethods.Concat(classMethods.Select(one => (one.DeclaringType, one))))
        {
            ILGenerator il = calls.DefineMethod($"M{count++:00}", Public | Static, typeof(string), [typeof(object)])
                .GetILGenerator();
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Castclass, owner);
            il.Emit(OpCodes.Callvirt, method);
            il.Emit(OpCodes.Ret);
        }
        foreach (TypeBuilder type in types) type.CreateType();
    }
}

static class Program
{
    static string Call(MethodInfo method, object receiver)
    {
        try { return method.CreateDelegate<Func<object, string>>()(receiver); }
        catch (InvalidCastException) { return "-"; }
        catch (Exception thrown) { return thrown.GetType().Name; }
    }

    static void Main(string[] arguments)
    {
        int families = arguments.Length > 0 ? int.Parse(arguments[0]) : 25;
        var builder = new PersistedAssemblyBuilder(new AssemblyName("Families"), typeof(object).Assembly);
        ModuleBuilder module = builder.DefineDynamicModule("Families");
        for (int seed = 0; seed < families; seed++) new Family(module, seed).Make();
        var bytes = new MemoryStream();
        builder.Save(bytes);
        if (arguments.Length > 1) File.WriteAllBytes(arguments[1], bytes.ToArray());
        var assembly = System.Reflection.Assembly.Load(bytes.ToArray());

        for (int seed = 0; seed < families; seed++)
        {
            var calls = assembly.GetType($"F{seed}.Calls").GetMethods().Where(one => one.IsStatic).OrderBy(one => one.Name);
            for (int i = 0; i < 5; i++)
            {
                object receiver = Activator.CreateInstance(assembly.GetType($"F{seed}.C{i}", true));
                Console.WriteLine($"F{seed}.C{i}: {string.Join(" ", calls.Select(call => Call(call, receiver)))}");
            }
        }
    }
}
