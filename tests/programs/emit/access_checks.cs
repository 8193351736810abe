// Which instructions and declarations may name what is private, protected or internal, and from where.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Friend")]
[assembly: InternalsVisibleTo("'Quoted'")]
[assembly: InternalsVisibleTo("Signed, PublicKey=00000000000000000400000000000000")]

namespace System.Runtime.CompilerServices
{
    [AttributeUsage(AttributeTargets.Assembly, AllowMultiple = true)]
    public class IgnoresAccessChecksToAttribute(string name) : Attribute
    {
        public string AssemblyName => name;
    }
}

public class Vault
{
    public static int PublicField = 1;
    internal static int InternalField = 2;
    protected static int ProtectedField = 3;
    protected internal static int EitherField = 4;
    private protected static int BothField = 5;
    static int PrivateField = 6;

    public static int PublicMethod() => PrivateField;
    internal static int InternalMethod() => 2;
    protected static int ProtectedMethod() => 3;
    protected internal static int EitherMethod() => 4;
    private protected static int BothMethod() => 5;
    static int PrivateMethod() => 6;

    public static int Generic<T>() => new List<T>().Count;
    internal virtual int Overridable() => 1;

    public class PublicNested;
    internal class InternalNested;
    protected class ProtectedNested;
    protected internal class EitherNested;
    private protected class BothNested;
    class PrivateNested;
}

public interface IGuarded
{
    protected static int Secret() => 7;
}

class Hidden : Exception
{
    public static int Field = 1;
    public static int Method() => 1;
    public class Inside;
}

struct HiddenValue;

interface IHidden;

static class Program
{
    const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;
    static readonly string[] Levels = ["Public", "Internal", "Protected", "Either", "Both", "Private"];
    static int count;

    static ModuleBuilder NewModule(string name, byte[] key = null)
    {
        var assemblyName = new AssemblyName(name);
        if (key != null) assemblyName.SetPublicKey(key);
        var assembly = AssemblyBuilder.DefineDynamicAssembly(assemblyName, AssemblyBuilderAccess.Run);
        if (name == "Intruder")
            assembly.SetCustomAttribute(new(typeof(IgnoresAccessChecksToAttribute).GetConstructors()[0],
                [typeof(Vault).Assembly.GetName().Name]));
        return assembly.DefineDynamicModule(name);
    }

    static string Outcome(Action action)
    {
        try { action(); }
        catch (Exception error) { return error.GetBaseException().GetType().Name.Replace("Exception", ""); }
        return "ok";
    }

    static TypeBuilder NewType(ModuleBuilder module, Type parent = null) =>
        module.DefineType($"T{count++}", TypeAttributes.Public, parent);

    static string Run(TypeBuilder type, Action<ILGenerator> emit) => Outcome(() =>
    {
        ILGenerator il = type.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static).GetILGenerator();
        emit(il);
        il.Emit(OpCodes.Ret);
        type.CreateType().GetMethod("Run").Invoke(null, null);
    });

    static Action<ILGenerator> Use(OpCode code, MemberInfo member, OpCode? before = null) => il =>
    {
        if (before is OpCode first) il.Emit(first);
        if (member is Type type) il.Emit(code, type);
        else if (member is FieldInfo field) il.Emit(code, field);
        else if (member is MethodInfo method) il.Emit(code, method);
        else il.Emit(code, (ConstructorInfo)member);
        il.Emit(OpCodes.Pop);
    };

    static void ShowLevels(string title, Func<Action<ILGenerator>, string> run)
    {
        Console.WriteLine(title);
        void Row(Func<string, Action<ILGenerator>> use) =>
            Console.WriteLine("  " + string.Join(" ", Levels.Select(level => run(use(level)))));
        Row(level => Use(OpCodes.Ldsfld, typeof(Vault).GetField($"{level}Field", All)));
        Row(level => Use(OpCodes.Call, typeof(Vault).GetMethod($"{level}Method", All)));
        Row(level => Use(OpCodes.Newarr, typeof(Vault).GetNestedType($"{level}Nested", All), OpCodes.Ldc_I4_0));
    }

    static void Places()
    {
        byte[] key = Convert.FromHexString("00000000000000000400000000000000");
        foreach (ModuleBuilder module in new[]
            { NewModule("Stranger"), NewModule("fRIEND"), NewModule("Quoted"), NewModule("Intruder"),
              NewModule("Signed"), NewModule("Signed", key) })
        {
            string name = module.Assembly.GetName().Name;
            ShowLevels(name, use => Run(NewType(module), use));
            ShowLevels($"{name}, derived", use => Run(NewType(module, typeof(Vault)), use));
            Console.WriteLine(Outcome(() => NewType(module, typeof(Hidden)).CreateType()));

            TypeBuilder heir = NewType(module, typeof(Vault));
            ILGenerator il = heir.DefineMethod("Overridable", MethodAttributes.Assembly | MethodAttributes.Virtual,
                typeof(int), []).GetILGenerator();
            il.Emit(OpCodes.Ldc_I4_2);
            il.Emit(OpCodes.Ret);
            Console.WriteLine(Outcome(() => Console.WriteLine(((Vault)Activator.CreateInstance(heir.CreateType())).Overridable())));
        }
        ShowLevels("nested in derived", use =>
        {
            TypeBuilder outer = NewType(NewModule("Stranger"), typeof(Vault));
            TypeBuilder inner = outer.DefineNestedType("Inner", TypeAttributes.NestedPrivate);
            outer.CreateType();
            return Run(inner, use);
        });
    }

    static void DynamicMethods()
    {
        foreach (var (name, make) in new (string, Func<DynamicMethod>)[]
        {
            ("anonymous", () => new("D", null, null)),
            ("anonymous, skipping", () => new("D", null, null, true)),
            ("in the module", () => new("D", null, null, typeof(Vault).Module)),
            ("in another module", () => new("D", null, null, typeof(object).Module)),
            ("in another module, skipping", () => new("D", null, null, typeof(object).Module, true)),
            ("in a dynamic module", () => new("D", null, null, NewModule("Friend"))),
            ("in the class", () => new("D", null, null, typeof(Vault))),
            ("in a nested class", () => new("D", null, null, typeof(Vault.PublicNested))),
            ("in another class", () => new("D", null, null, typeof(Program))),
        })
        {
            ShowLevels($"DynamicMethod {name}", use => Outcome(() =>
            {
                DynamicMethod method = make();
                use(method.GetILGenerator());
                method.GetILGenerator().Emit(OpCodes.Ret);
                method.CreateDelegate<Action>()();
            }));
        }
    }

    static void Instructions(ModuleBuilder module)
    {
        void Show(string name, Action<ILGenerator> emit) => Console.WriteLine($"{name}: {Run(NewType(module), emit)}");
        Type hidden = typeof(Hidden), value = typeof(HiddenValue);
        foreach (OpCode code in new[] { OpCodes.Isinst, OpCodes.Castclass, OpCodes.Unbox_Any, OpCodes.Box })
            Show(code.Name, Use(code, hidden, OpCodes.Ldnull));
        Show("unbox", Use(OpCodes.Unbox, value, OpCodes.Ldnull));
        Show("sizeof", Use(OpCodes.Sizeof, value));
        Show("array", Use(OpCodes.Isinst, typeof(Hidden[]), OpCodes.Ldnull));
        Show("argument", Use(OpCodes.Isinst, typeof(List<Hidden[]>), OpCodes.Ldnull));
        Show("inside", Use(OpCodes.Isinst, typeof(Hidden.Inside), OpCodes.Ldnull));
        Show("type token", Use(OpCodes.Ldtoken, hidden));
        Show("field token", Use(OpCodes.Ldtoken, typeof(Vault).GetField("PrivateField", All)));
        Show("method token", Use(OpCodes.Ldtoken, typeof(Vault).GetMethod("PrivateMethod", All)));
        Show("ldftn", Use(OpCodes.Ldftn, typeof(Vault).GetMethod("PrivateMethod", All)));
        Show("ldsflda", Use(OpCodes.Ldsflda, typeof(Vault).GetField("PrivateField", All)));
        Show("newobj", Use(OpCodes.Newobj, hidden.GetConstructors()[0]));
        Show("public field", Use(OpCodes.Ldsfld, hidden.GetField("Field")));
        Show("public method", Use(OpCodes.Call, hidden.GetMethod("Method")));
        Show("method's argument", Use(OpCodes.Call, typeof(Vault).GetMethod("Generic").MakeGenericMethod(hidden)));
        Show("class's argument", Use(OpCodes.Newobj, typeof(List<Hidden>).GetConstructor([])));
        Show("framework", Use(OpCodes.Ldfld, typeof(List<int>).GetField("_size", All), OpCodes.Ldnull));
        Show("local", il =>
        {
            il.Emit(OpCodes.Ldloca, il.DeclareLocal(value));
            il.Emit(OpCodes.Initobj, value);
            il.Emit(OpCodes.Ldloca_S, (byte)0);
            Use(OpCodes.Ldobj, value)(il);
        });
        Show("mkrefany", il =>
        {
            il.Emit(OpCodes.Ldloca, il.DeclareLocal(value));
            Use(OpCodes.Mkrefany, value)(il);
        });
        Show("catch", il =>
        {
            il.BeginExceptionBlock();
            il.BeginCatchBlock(hidden);
            il.Emit(OpCodes.Pop);
            il.EndExceptionBlock();
        });
        foreach (int skips in new[] { 0, 1 })
        {
            Vault.PublicField = skips;
            Show($"skipped {skips}", il =>
            {
                Label end = il.DefineLabel();
                il.Emit(OpCodes.Ldsfld, typeof(Vault).GetField("PublicField"));
                il.Emit(OpCodes.Brtrue, end);
                Use(OpCodes.Call, typeof(Vault).GetMethod("PrivateMethod", All))(il);
                Use(OpCodes.Ldsfld, typeof(Vault).GetField("PrivateField", All))(il);
                Use(OpCodes.Isinst, hidden, OpCodes.Ldnull)(il);
                il.MarkLabel(end);
            });
        }
    }

    static void Declarations(ModuleBuilder module)
    {
        void Show(string name, Action<TypeBuilder> declare)
        {
            TypeBuilder type = NewType(module);
            declare(type);
            Console.WriteLine($"{name}: {Outcome(() => type.CreateType())}");
        }
        Show("base's argument", type => type.SetParent(typeof(List<Hidden>)));
        Show("interface", type => type.AddInterfaceImplementation(typeof(IHidden)));
        Show("field", type => type.DefineField("F", typeof(Hidden), FieldAttributes.Public));
        Show("struct field", type => type.DefineField("F", typeof(HiddenValue), FieldAttributes.Public));
        Show("static struct field", type => type.DefineField("F", typeof(HiddenValue), FieldAttributes.Static));
        Show("constraint", type => type.DefineGenericParameters("T")[0].SetBaseTypeConstraint(typeof(Hidden)));

        var secret = Use(OpCodes.Call, typeof(IGuarded).GetMethod("Secret", All));
        TypeBuilder implementer = NewType(module);
        implementer.AddInterfaceImplementation(typeof(IGuarded));
        Console.WriteLine($"protected in an interface: {Run(implementer, secret)} {Run(NewType(module), secret)}");

        TypeBuilder neighbour = NewType(module);
        FieldBuilder own = neighbour.DefineField("F", typeof(int), FieldAttributes.Private | FieldAttributes.Static);
        FieldBuilder scoped = neighbour.DefineField("G", typeof(int), FieldAttributes.PrivateScope | FieldAttributes.Static);
        neighbour.CreateType();
        Console.WriteLine($"in one assembly: {Run(NewType(module), Use(OpCodes.Ldsfld, own))} {Run(NewType(module), Use(OpCodes.Ldsfld, scoped))}");

        // Generic code may use whatever it is given.
        TypeBuilder generic = NewType(module);
        MethodBuilder method = generic.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static);
        Type parameter = method.DefineGenericParameters("T")[0];
        Use(OpCodes.Newarr, typeof(List<>).MakeGenericType(parameter), OpCodes.Ldc_I4_0)(method.GetILGenerator());
        method.GetILGenerator().Emit(OpCodes.Ret);
        Console.WriteLine(Outcome(() => generic.CreateType().GetMethod("Run").MakeGenericMethod(typeof(HiddenValue)).Invoke(null, null)));
    }

    static void Main()
    {
        Places();
        DynamicMethods();
        Instructions(NewModule("Stranger"));
        Declarations(NewModule("Stranger"));
    }
}
