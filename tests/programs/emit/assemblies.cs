// Dynamic assemblies: their names and contexts, types that are not created, threads, and being collected.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading.Tasks;
using System.Xml;
using System.Xml.Xsl;

public interface IShop
{
    int Price<T>(T item, out string note);
    string Name { get; }
}

public class Recorder : DispatchProxy
{
    protected override object Invoke(MethodInfo method, object[] arguments)
    {
        if (arguments.Length == 0) return method.Name;
        arguments[1] = method.ToString();
        return 12;
    }
}

interface IInternal
{
    string Describe();
}

static class Program
{
    static ModuleBuilder NewModule(string name, AssemblyBuilderAccess access = AssemblyBuilderAccess.Run) =>
        AssemblyBuilder.DefineDynamicAssembly(new AssemblyName(name), access).DefineDynamicModule("Module");

    static void Try(string what, Func<object> action)
    {
        try { Console.WriteLine($"{what}: {action()}"); }
        catch (Exception error) { Console.WriteLine($"{what}: {error.GetBaseException().GetType().Name}"); }
    }

    static TypeBuilder Saying(ModuleBuilder module, string name, Type parent = null)
    {
        TypeBuilder type = module.DefineType(name, TypeAttributes.Public, parent);
        ILGenerator il = type.DefineMethod("ToString", MethodAttributes.Public | MethodAttributes.Virtual, typeof(string), []).GetILGenerator();
        il.Emit(OpCodes.Ldstr, $"I am {name}");
        il.Emit(OpCodes.Ret);
        return type;
    }

    static void Names()
    {
        AppDomain.CurrentDomain.AssemblyLoad += (_, loaded) =>
        {
            if (loaded.LoadedAssembly.GetName().Name == "Twin") Console.WriteLine($"loaded {loaded.LoadedAssembly.IsDynamic}");
        };
        Type first = Saying(NewModule("Twin"), "Same").CreateType(), second = Saying(NewModule("Twin"), "Same").CreateType();
        Assembly assembly = first.Assembly;
        Console.WriteLine($"{first == second} {first.Module.ModuleVersionId == second.Module.ModuleVersionId} {assembly} {assembly.Location.Length}");
        Console.WriteLine($"{first.Module.Name} {first.Module.ScopeName} {assembly.GetName().HashAlgorithm} {assembly.EntryPoint == null}");
        Console.WriteLine(string.Join(" ", assembly.GetReferencedAssemblies().Select(name => name.FullName)));
        Console.WriteLine(AssemblyLoadContext.Default.Assemblies.Count(each => each.GetName().Name == "Twin"));
        Try("by name", () => Type.GetType("Same, Twin", true));
        Try("through the event", () =>
        {
            AppDomain.CurrentDomain.AssemblyResolve += (_, wanted) => wanted.Name.StartsWith("Twin") ? assembly : null;
            return Type.GetType("Same, Twin", true) == first;
        });
        Try("a namesake of the framework's", () => Activator.CreateInstance(Saying(NewModule("System.Linq"), "Mine").CreateType()));
        Try("no name", () => AssemblyBuilder.DefineDynamicAssembly(new AssemblyName(), AssemblyBuilderAccess.Run));
        Console.WriteLine($"{new DynamicMethod("D", null, null).Module.Assembly.GetName().Name} {RuntimeFeature.IsDynamicCodeSupported}");

        var context = new AssemblyLoadContext("Own");
        using (context.EnterContextualReflection())
            foreach (AssemblyBuilderAccess access in Enum.GetValues<AssemblyBuilderAccess>())
                Console.WriteLine(AssemblyLoadContext.GetLoadContext(NewModule("Inside", access).Assembly).Name);
    }

    static void Unfinished()
    {
        ModuleBuilder module = NewModule("Unfinished");
        TypeBuilder value = module.DefineType("Game.Value", TypeAttributes.Public, typeof(ValueType));
        TypeBuilder holder = module.DefineType("Holder");
        holder.DefineField("Value", value, FieldAttributes.Public);
        Try("a field's struct", () => holder.CreateType());
        Try("by name", () => module.Assembly.GetType("Game.Value") == null);
        Try("listed", () => module.Assembly.GetTypes().Length);
        Try("twice", () => module.DefineType("Holder"));

        ResolveEventHandler create = (_, wanted) =>
        {
            Console.WriteLine($"resolving {wanted.Name}");
            return value.CreateType().Assembly;
        };
        AppDomain.CurrentDomain.TypeResolve += create;
        TypeBuilder patient = module.DefineType("Patient");
        patient.DefineField("Value", value, FieldAttributes.Public);
        Try("with a handler", () => patient.CreateType().GetField("Value").FieldType);
        AppDomain.CurrentDomain.TypeResolve -= create;

        TypeBuilder outer = module.DefineType("Game.Outer", TypeAttributes.Public);
        Type inner = outer.DefineNestedType("Inner", TypeAttributes.NestedPublic).CreateType();
        Try("around it", () => inner.DeclaringType);

        TypeBuilder mentions = module.DefineType("Mentions", TypeAttributes.Public);
        ILGenerator il = mentions.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static).GetILGenerator();
        il.Emit(OpCodes.Ldtoken, outer);
        il.Emit(OpCodes.Pop);
        il.Emit(OpCodes.Ret);
        MethodInfo run = mentions.CreateType().GetMethod("Run");
        Try("too early", () => run.Invoke(null, null));
        outer.CreateType();
        Try("in time", () => run.Invoke(null, null));

        TypeBuilder lacking = module.DefineType("Lacking", TypeAttributes.Public, null, [typeof(IDisposable)]);
        Try("no implementation", () => lacking.CreateType());
        Try("sealed base", () => module.DefineType("Heir", TypeAttributes.Public, typeof(Version)).CreateType());
        TypeBuilder wrong = module.DefineType("Wrong");
        wrong.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static, typeof(int), []).GetILGenerator().Emit(OpCodes.Ret);
        Try("invalid IL", () => wrong.CreateType().GetMethod("Run").Invoke(null, null));
    }

    // An attribute names types by text, and no name leads to a dynamic assembly.
    static void OwnAttributes()
    {
        ModuleBuilder module = NewModule("Attributed");
        EnumBuilder builder = module.DefineEnum("Rank", TypeAttributes.Public, typeof(short));
        builder.DefineLiteral("High", (short)2);
        Type rank = builder.CreateType();
        TypeBuilder attribute = Saying(module, "RankAttribute", typeof(Attribute));
        attribute.DefineConstructor(MethodAttributes.Public, default, [rank, typeof(Type)]).GetILGenerator().Emit(OpCodes.Ret);
        ConstructorInfo constructor = attribute.CreateType().GetConstructors()[0];
        foreach (Type named in new[] { typeof(int), rank })
        {
            TypeBuilder type = module.DefineType($"Naming{named.Name}");
            type.SetCustomAttribute(new(constructor, [Enum.ToObject(rank, 2), named]));
            Try($"naming {named}", () => type.CreateType().GetCustomAttributes().Single());
        }
    }

    static void Threads()
    {
        ModuleBuilder module = NewModule("Shared");
        var marker = new CustomAttributeBuilder(typeof(ObsoleteAttribute).GetConstructor([]), []);
        Console.WriteLine(Task.WhenAll(Enumerable.Range(0, 4).Select(thread => Task.Run(() => Enumerable.Range(0, 50).Count(i =>
        {
            TypeBuilder type = Saying(module, $"T{thread}_{i}");
            type.SetCustomAttribute(marker);
            Type made = type.CreateType();
            return Activator.CreateInstance(made).ToString() == $"I am T{thread}_{i}" && made.IsDefined(typeof(ObsoleteAttribute));
        })))).Result.Sum());
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static (object Instance, WeakReference Base) MakeCollectible()
    {
        Type parent = Saying(NewModule("Base", AssemblyBuilderAccess.RunAndCollect), "Parent").CreateType();
        Try("from one that stays", () => NewModule("Stays").DefineType("Heir", TypeAttributes.Public, parent).CreateType());
        Type heir = NewModule("Derived", AssemblyBuilderAccess.RunAndCollect).DefineType("Heir", TypeAttributes.Public, parent).CreateType();
        Console.WriteLine($"{heir.IsCollectible} {typeof(List<>).MakeGenericType(heir).IsCollectible}");
        return (Activator.CreateInstance(heir), new WeakReference(parent));
    }

    static void Collectible()
    {
        var (instance, parent) = MakeCollectible();
        for (int i = 0; i < 3; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        Console.WriteLine($"{parent.IsAlive} {instance}");
    }

    static void Users()
    {
        IShop shop = DispatchProxy.Create<IShop, Recorder>();
        Console.WriteLine($"{shop.Price(1.5, out string note)} {note} {shop.Name} {DispatchProxy.Create<IInternal, Recorder>().Describe()}");
        ParameterExpression[] many = [.. Enumerable.Range(0, 20).Select(_ => Expression.Parameter(typeof(int)))];
        Delegate sum = Expression.Lambda(many.Aggregate<Expression>(Expression.Add), many).Compile();
        Console.WriteLine(sum.DynamicInvoke([.. Enumerable.Range(0, 20).Cast<object>()]));

        var transform = new XslCompiledTransform();
        transform.Load(XmlReader.Create(new StringReader("""
            <stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
              <output method="text"/>
              <template match="/"><value-of select="sum(//@gold)"/></template>
            </stylesheet>
            """)));
        var text = new StringWriter();
        transform.Transform(XmlReader.Create(new StringReader("<a gold='3'><b gold='4'/></a>")), null, text);
        Console.WriteLine(text);
    }

    static void Main()
    {
        Names();
        Unfinished();
        OwnAttributes();
        Threads();
        Collectible();
        Users();
    }
}
