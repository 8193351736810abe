// Each kind of type and member that a TypeBuilder defines, as reflection then shows it and as it runs.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Reflection.Emit.OpCodes;

public class NoteAttribute(string text) : Attribute
{
    public int Rank;
    public Type Subject { get; set; }
    public override string ToString() => $"{text} {Rank} {Subject}";
}

public abstract class Shape
{
    public static volatile int Made;
    public abstract int Area(in int scale);
    public virtual T Echo<T>(T value) => default;
    public static unsafe int Mixed(List<int[]>.Enumerator unused, int[,] grid, int* pointer) => grid[1, 1];
}

static class Program
{
    const MethodAttributes Static = MethodAttributes.Public | MethodAttributes.Static;
    const MethodAttributes Virtual = MethodAttributes.Public | MethodAttributes.Virtual;
    const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static |
        BindingFlags.Instance | BindingFlags.DeclaredOnly;
    static readonly AssemblyBuilder Assembly = AssemblyBuilder.DefineDynamicAssembly(
        new AssemblyName("Made, Version=1.2.3.4"), AssemblyBuilderAccess.Run, [Note("assembly")]);
    static readonly ModuleBuilder Module = Assembly.DefineDynamicModule("Made");

    static CustomAttributeBuilder Note(string text) => new(typeof(NoteAttribute).GetConstructors()[0], [text],
        [typeof(NoteAttribute).GetProperty("Subject")], [typeof(List<int>)], [typeof(NoteAttribute).GetField("Rank")], [3]);

    static CustomAttributeBuilder Attribute<T>(object[] arguments = null, params (string Name, object Value)[] fields) =>
        new(typeof(T).GetConstructor([.. (arguments ?? []).Select(each => each.GetType())]), arguments ?? [],
            [.. fields.Select(field => typeof(T).GetField(field.Name))], [.. fields.Select(field => field.Value)]);

    // Each operand follows its instruction.
    static void Write(ILGenerator il, params object[] code)
    {
        for (int i = 0; i < code.Length; i++)
        {
            var opcode = (OpCode)code[i];
            switch (opcode.OperandType == OperandType.InlineNone ? null : code[++i])
            {
                case null: il.Emit(opcode); break;
                case int number: il.Emit(opcode, number); break;
                case string text: il.Emit(opcode, text); break;
                case Type type: il.Emit(opcode, type); break;
                case FieldInfo field: il.Emit(opcode, field); break;
                case MethodInfo method: il.Emit(opcode, method); break;
                case ConstructorInfo constructor: il.Emit(opcode, constructor); break;
            }
        }
    }

    static MethodBuilder Method(TypeBuilder type, string name, MethodAttributes attributes, Type result, Type[] parameters,
        params object[] code)
    {
        MethodBuilder method = type.DefineMethod(name, attributes, result, parameters);
        Write(method.GetILGenerator(), [.. code, Ret]);
        return method;
    }

    static string Attributes(IEnumerable<CustomAttributeData> all) => string.Join(" ", all);

    static Type Describe(Type type)
    {
        Console.WriteLine($"{type} : {type.BaseType} {string.Join<Type>(" ", type.GetInterfaces())} ({type.Attributes}) {Attributes(type.CustomAttributes)}");
        foreach (MemberInfo member in type.GetMembers(Declared))
        {
            object flags = member switch
            {
                FieldInfo field => $"{field.Attributes} {(field.IsLiteral ? field.GetRawConstantValue() : "")}",
                MethodBase method => $"{method.Attributes}; {method.MethodImplementationFlags}",
                PropertyInfo property => $"{property.Attributes} {string.Join<MethodInfo>(" ", property.GetAccessors())}",
                EventInfo raised => $"{raised.Attributes} {raised.AddMethod} {raised.RemoveMethod}",
                _ => "",
            };
            Console.WriteLine($"  {member} ({flags}) {Attributes(member.CustomAttributes)}");
            foreach (ParameterInfo parameter in (member as MethodBase)?.GetParameters() ?? [])
                Console.WriteLine($"    {parameter.Name} ({parameter.Attributes}) {parameter.RawDefaultValue} {Attributes(parameter.CustomAttributes)}");
        }
        return type;
    }

    // Types that are built in turns, and refer to each other before either is created.
    static void Interleaved()
    {
        TypeBuilder[] pair = [Module.DefineType("Pair.Left", TypeAttributes.Public), Module.DefineType("Pair.Right", TypeAttributes.Public)];
        TypeBuilder contract = Module.DefineType("IMany", TypeAttributes.Public | TypeAttributes.Interface | TypeAttributes.Abstract);
        List<MemberInfo> builders = [];
        for (int i = 0; i < 40; i++)
        {
            MethodBuilder declared = contract.DefineMethod($"Get{i}", Virtual | MethodAttributes.Abstract, typeof(int), []);
            foreach (TypeBuilder type in pair)
            {
                FieldBuilder field = type.DefineField($"field{i}", i == 0 ? pair[type == pair[0] ? 1 : 0] : typeof(int), FieldAttributes.Public);
                MethodBuilder method = Method(type, $"Own{i}", Virtual | MethodAttributes.NewSlot, typeof(int), [], Ldc_I4, builders.Count);
                type.DefineMethodOverride(method, declared);
                type.DefineProperty($"Property{i}", default, typeof(int), []).SetGetMethod(method);
                type.SetCustomAttribute(Note($"{type.Name}{i}"));
                type.AddInterfaceImplementation(contract);
                builders.AddRange([field, method]);
            }
        }
        Type many = contract.CreateType();
        Type[] types = [.. pair.Select(type => type.CreateType())];
        foreach (Type type in types)
        {
            object instance = Activator.CreateInstance(type);
            Console.WriteLine($"{type.GetField("field0").FieldType} {type.GetFields().Length} {type.GetInterfaces().Length}");
            Console.WriteLine(string.Join(" ", many.GetMethods().Select(method => method.Invoke(instance, null))));
            Console.WriteLine(string.Join(" ", type.GetProperties().Select(property => property.GetValue(instance))));
            Console.WriteLine(string.Join(" ", type.CustomAttributes.Select(note => note.ConstructorArguments[0].Value)));
        }
        Console.WriteLine(builders.All(builder => builder.MetadataToken ==
            Module.GetType(builder.DeclaringType.FullName).GetMember(builder.Name)[0].MetadataToken));
    }

    static void Class()
    {
        TypeBuilder type = Module.DefineType("Game.Square", TypeAttributes.Public | TypeAttributes.BeforeFieldInit);
        type.SetParent(typeof(Shape));
        FieldBuilder side = type.DefineField("side", typeof(int), FieldAttributes.Private);
        FieldBuilder label = type.DefineField("Label", typeof(string), FieldAttributes.Public | FieldAttributes.Static);
        side.SetCustomAttribute(Note("field"));
        foreach (object value in new object[] { true, 'x', (sbyte)-1, 2.5f, -3.5, ulong.MaxValue, "text", "", DayOfWeek.Friday, null })
            type.DefineField($"Constant{value}", value?.GetType() ?? typeof(object),
                FieldAttributes.Public | FieldAttributes.Static | FieldAttributes.Literal).SetConstant(value);
        Write(type.DefineTypeInitializer().GetILGenerator(), Ldstr, "a\0b", Ldstr, "",
            Call, typeof(string).GetMethod("Concat", [typeof(string), typeof(string)]), Stsfld, label, Ret);
        ConstructorBuilder constructor = type.DefineConstructor(MethodAttributes.Public, default, [typeof(int)]);
        Write(constructor.GetILGenerator(), Ldarg_0, Ldarg_1, Stfld, side, Ldarg_1, Stsfld, typeof(Shape).GetField("Made"), Ret);
        ParameterBuilder parameter = constructor.DefineParameter(1, ParameterAttributes.Optional, "side");
        parameter.SetConstant(4);
        parameter.SetCustomAttribute(Note("parameter"));

        MethodBuilder area = type.DefineMethod("Area", Virtual, CallingConventions.HasThis, typeof(int), null, null,
            [typeof(int).MakeByRefType()], [[typeof(InAttribute)]], null);
        Write(area.GetILGenerator(), Ldarg_0, Ldfld, side, Dup, Mul, Ldarg_1, Ldind_I4, Mul, Ret);
        MethodBuilder echo = type.DefineMethod("Echo", Virtual);
        Type any = echo.DefineGenericParameters("T")[0];
        echo.SetSignature(any, null, null, [any], null, null);
        Write(echo.GetILGenerator(), Ldarg_1, Ret);

        PropertyBuilder property = type.DefineProperty("Side", PropertyAttributes.None, typeof(int), []);
        property.SetConstant(9);
        property.SetGetMethod(Method(type, "get_Side", MethodAttributes.Public, typeof(int), [], Ldarg_0, Ldfld, side));
        property.SetSetMethod(Method(type, "set_Side", MethodAttributes.Public, null, [typeof(int)], Ldarg_0, Ldarg_1, Stfld, side));
        property.SetCustomAttribute(Note("property"));
        EventBuilder changed = type.DefineEvent("Changed", EventAttributes.None, typeof(Action));
        changed.SetAddOnMethod(Method(type, "add_Changed", MethodAttributes.Public, null, [typeof(Action)],
            Ldarg_1, Callvirt, typeof(Action).GetMethod("Invoke")));
        changed.SetRemoveOnMethod(Method(type, "remove_Changed", MethodAttributes.Public, null, [typeof(Action)]));
        changed.SetCustomAttribute(Note("event"));

        MethodBuilder grid = type.DefineMethod("Grid", Static, typeof(int), []);
        grid.GetILGenerator().DeclareLocal(typeof(List<int[]>.Enumerator));
        Write(grid.GetILGenerator(), Ldloc_0, Ldc_I4_2, Ldc_I4_2, Newobj, typeof(int[,]).GetConstructors()[0], Dup, Ldc_I4_1, Ldc_I4_1,
            Ldc_I4, 77, Call, Module.GetArrayMethod(typeof(int[,]), "Set", CallingConventions.HasThis, null, [typeof(int), typeof(int), typeof(int)]),
            Ldc_I4_0, Conv_U, Call, typeof(Shape).GetMethod("Mixed"), Ret);

        Type made = Describe(type.CreateType());
        var shape = (Shape)Activator.CreateInstance(made, 3);
        made.GetProperty("Side").SetValue(shape, 5);
        made.GetEvent("Changed").AddEventHandler(shape, () => Console.WriteLine("added"));
        long total = 0;
        for (int i = 0; i < 100_000; i++) total += shape.Area(i);
        Console.WriteLine($"{total} {Shape.Made} {shape.Echo("echo")} {shape.Echo(1.5)} {((string)made.GetField("Label").GetValue(null)).Length}");
        Console.WriteLine($"{made.GetMethod("Grid").Invoke(null, null)} {made.GetProperty("Side").GetConstantValue()} {made.GetProperty("Side").GetCustomAttributes().Single()}");
    }

    static void Generics()
    {
        TypeBuilder box = Module.DefineType("Box`1", TypeAttributes.Public);
        GenericTypeParameterBuilder item = box.DefineGenericParameters("T")[0];
        item.SetGenericParameterAttributes(GenericParameterAttributes.DefaultConstructorConstraint);
        item.SetInterfaceConstraints(typeof(IComparable<>).MakeGenericType(item), typeof(IFormattable));
        item.SetCustomAttribute(Note("generic parameter"));
        box.SetParent(typeof(List<>).MakeGenericType(item));
        FieldBuilder last = box.DefineField("Last", item, FieldAttributes.Public);
        ConstructorBuilder create = box.DefineDefaultConstructor(MethodAttributes.Public);
        MethodBuilder put = Method(box, "Put", MethodAttributes.Public, null, [item], Ldarg_0, Ldarg_1, Stfld, last,
            Ldarg_0, Ldarg_1, Call, TypeBuilder.GetMethod(box.BaseType, typeof(List<>).GetMethod("Add")));

        // From another assembly, before the type exists.
        TypeBuilder user = AssemblyBuilder.DefineDynamicAssembly(new("User"), AssemblyBuilderAccess.Run).DefineDynamicModule("User").DefineType("User");
        Type ofInt = box.MakeGenericType(typeof(int));
        Method(user, "Run", Static, typeof(object), [], Newobj, TypeBuilder.GetConstructor(ofInt, create), Dup, Ldc_I4_8,
            Call, TypeBuilder.GetMethod(ofInt, put), Dup, Dup, Ldfld, TypeBuilder.GetField(ofInt, last), Call, TypeBuilder.GetMethod(ofInt, put),
            Call, typeof(Enumerable).GetMethod("ToArray").MakeGenericMethod(typeof(int)));
        Type made = Describe(box.CreateType()), parameter = made.GetGenericArguments()[0];
        Console.WriteLine($"{parameter.GenericParameterAttributes} {string.Join<Type>(" ", parameter.GetGenericParameterConstraints())} {Attributes(parameter.CustomAttributes)}");
        Console.WriteLine(string.Join(" ", (int[])user.CreateType().GetMethod("Run").Invoke(null, null)));
        try { made.MakeGenericType(typeof(object)); }
        catch (ArgumentException) { Console.WriteLine("constrained"); }
    }

    static void OtherKinds()
    {
        EnumBuilder colours = Module.DefineEnum("Colours", TypeAttributes.Public, typeof(byte));
        colours.SetCustomAttribute(Attribute<FlagsAttribute>());
        colours.DefineLiteral("Red", (byte)1);
        colours.DefineLiteral("Blue", (byte)4);
        Console.WriteLine(Enum.ToObject(Describe(colours.CreateType()), 5));

        TypeBuilder handler = Module.DefineType("Handler", TypeAttributes.Public | TypeAttributes.Sealed, typeof(MulticastDelegate));
        handler.DefineConstructor(MethodAttributes.Public, default, [typeof(object), typeof(IntPtr)]).SetImplementationFlags(MethodImplAttributes.Runtime);
        handler.DefineMethod("Invoke", Virtual | MethodAttributes.NewSlot, typeof(int), [typeof(int)]).SetImplementationFlags(MethodImplAttributes.Runtime);
        Console.WriteLine(typeof(Math).GetMethod("Abs", [typeof(int)]).CreateDelegate(Describe(handler.CreateType())).DynamicInvoke(-6));

        TypeBuilder outer = Module.DefineType("Odd+Name[]", TypeAttributes.Public);
        TypeBuilder inner = outer.DefineNestedType("Inner", TypeAttributes.NestedPublic | TypeAttributes.ExplicitLayout, typeof(ValueType), 24);
        inner.DefineField("Whole", typeof(long), FieldAttributes.Public).SetOffset(8);
        inner.DefineField("Half", typeof(int), FieldAttributes.Public).SetOffset(12);
        outer.DefineField("Value", inner, FieldAttributes.Public);
        Type nested = inner.CreateType();
        Describe(outer.CreateType());
        object value = Activator.CreateInstance(Describe(nested));
        nested.GetField("Whole").SetValue(value, 3L << 32);
        Console.WriteLine($"{nested.GetField("Half").GetValue(value)} {Marshal.SizeOf(nested)} {Module.GetType(nested.FullName) == nested}");
        var values = (System.Collections.IList)Activator.CreateInstance(typeof(List<>).MakeGenericType(nested));
        values.Add(value);
        Console.WriteLine($"{values.Contains(value)} {values.Contains(Activator.CreateInstance(nested))}");
        TypeBuilder later = Module.DefineType("Later");
        Method(later, "Run", Static, typeof(object), [], Ldc_I4_1, Newarr, nested);
        Console.WriteLine(later.CreateType().GetMethod("Run").Invoke(null, null));
    }

    static void PseudoAttributes()
    {
        TypeBuilder type = Module.DefineType("Native", TypeAttributes.Public, typeof(ValueType));
        type.SetCustomAttribute(Attribute<SerializableAttribute>());
        type.SetCustomAttribute(Attribute<StructLayoutAttribute>([LayoutKind.Sequential], ("Pack", 1), ("CharSet", CharSet.Unicode)));
        type.DefineField("Tag", typeof(byte), FieldAttributes.Public).SetCustomAttribute(Attribute<NonSerializedAttribute>());
        type.DefineField("Name", typeof(string), FieldAttributes.Public)
            .SetCustomAttribute(Attribute<MarshalAsAttribute>([UnmanagedType.ByValTStr], ("SizeConst", 200)));
        type.DefineField("Items", typeof(int[]), FieldAttributes.Public)
            .SetCustomAttribute(Attribute<MarshalAsAttribute>([UnmanagedType.ByValArray], ("SizeConst", 3), ("ArraySubType", UnmanagedType.I4)));
        type.DefineField("PerThread", typeof(int), FieldAttributes.Static).SetCustomAttribute(Attribute<ThreadStaticAttribute>());

        MethodBuilder length = type.DefineMethod("Length", Static, typeof(nint), [typeof(string)]);
        length.SetCustomAttribute(Attribute<DllImportAttribute>(["libc"], ("EntryPoint", "strlen"), ("SetLastError", true),
            ("CallingConvention", CallingConvention.Cdecl), ("CharSet", CharSet.Unicode)));
        length.DefineParameter(1, default, "text").SetCustomAttribute(Attribute<MarshalAsAttribute>([UnmanagedType.LPUTF8Str]));
        type.DefinePInvokeMethod("abs", "libc", Static, CallingConventions.Standard, typeof(int), [typeof(int)], CallingConvention.Cdecl, CharSet.Ansi)
            .SetImplementationFlags(MethodImplAttributes.PreserveSig);
        MethodBuilder plain = Method(type, "Plain", Static, null, [typeof(int[])]);
        plain.SetCustomAttribute(Attribute<MethodImplAttribute>([MethodImplOptions.NoInlining]));
        plain.SetCustomAttribute(Attribute<SpecialNameAttribute>());
        ParameterBuilder items = plain.DefineParameter(1, default, "items");
        items.SetCustomAttribute(Attribute<InAttribute>());
        items.SetCustomAttribute(Attribute<OutAttribute>());
        items.SetCustomAttribute(Attribute<MarshalAsAttribute>([UnmanagedType.LPArray], ("SizeParamIndex", (short)2), ("SizeConst", 5)));
        Type made = Describe(type.CreateType());
        Console.WriteLine($"{Marshal.SizeOf(made)} {made.GetMethod("Length").Invoke(null, ["größe"])} {made.GetMethod("abs").Invoke(null, [-4])}");
    }

    static void Globals()
    {
        var early = new DynamicMethod("Early", typeof(int), [], Module);
        Write(early.GetILGenerator(), Ldc_I4_1, Ret);
        Console.WriteLine($"{early.Invoke(null, null)} {Module.GetMethods().Length}");
        FieldBuilder data = Module.DefineInitializedData("Data", [1, 2, 3, 4, 5, 6, 7, 8], FieldAttributes.Public);
        FieldBuilder blank = Module.DefineUninitializedData("Blank", 8, FieldAttributes.Public);
        FieldBuilder twin = Module.DefineUninitializedData("Twin", 8, FieldAttributes.Public);
        Write(Module.DefineGlobalMethod("Sum", Static, typeof(long), []).GetILGenerator(),
            Ldsflda, blank, Dup, Ldind_I8, Ldsflda, data, Ldind_I8, Add, Stind_I8, Ldsflda, blank, Ldind_I8, Ldsflda, twin, Ldind_I8, Add, Ret);
        Module.CreateGlobalFunctions();
        MethodInfo sum = Module.GetMethod("Sum");
        Console.WriteLine($"{sum.Invoke(null, null):x} {sum.Invoke(null, null):x} {sum.DeclaringType == null} {Module.GetField("Data").FieldType}");
    }

    static void Handlers()
    {
        TypeBuilder type = Module.DefineType("Guarded");
        ILGenerator il = type.DefineMethod("Run", Static, null, [typeof(Exception)]).GetILGenerator();
        il.BeginExceptionBlock();
        il.BeginExceptionBlock();
        Write(il, Ldarg_0, Throw);
        il.BeginFaultBlock();
        il.EmitWriteLine("fault");
        il.EndExceptionBlock();
        il.BeginExceptFilterBlock();
        Write(il, Isinst, typeof(FormatException), Ldnull, Cgt_Un);
        il.BeginCatchBlock(null);
        il.EmitWriteLine("filtered");
        il.BeginCatchBlock(typeof(ArgumentException));
        il.EmitWriteLine("caught");
        il.BeginFinallyBlock();
        Write(il, Ldstr, "finally", Ldftn, typeof(Console).GetMethod("WriteLine", [typeof(string)]));
        il.EmitCalli(Calli, CallingConventions.Standard, typeof(void), [typeof(string)], null);
        il.EndExceptionBlock();
        il.Emit(Ret);
        MethodInfo method = type.CreateType().GetMethod("Run");
        Console.WriteLine(string.Join("\n", method.GetMethodBody().ExceptionHandlingClauses));
        var run = method.CreateDelegate<Action<Exception>>();
        run(new FormatException());
        run(new ArgumentNullException());
        try { run(new TimeoutException()); }
        catch (TimeoutException error) { Console.WriteLine($"{error.TargetSite} {error.Source} {error.StackTrace.Split(Environment.NewLine)[0]}"); }
    }

    static void Main()
    {
        Class();
        Generics();
        OtherKinds();
        PseudoAttributes();
        Globals();
        Handlers();
        Interleaved();
        Module.SetCustomAttribute(Note("module"));
        Assembly.SetCustomAttribute(Note("late"));
        Console.WriteLine($"{Attributes(Assembly.CustomAttributes)} {Attributes(Module.CustomAttributes)}");
        Console.WriteLine(string.Join<Type>(" ", Assembly.GetTypes()));
    }
}
