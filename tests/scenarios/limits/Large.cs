// Sound libraries that have `count` of something. In each, Subject.Run returns that count.
using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using static Instructions;

static class Large
{
    static T[] Make<T>(int count, Func<int, T> make) => [.. Enumerable.Range(0, count).Select(make)];

    static int[] Numbers(int count) => Make(count, i => i);

    static Body SumOfCalls(EntityHandle[] methods) => Sum(methods, (il, method) => il.Call(method));

    static Body SumOfVirtualCalls(EntityHandle constructor, MethodDefinitionHandle[] methods) => Sum(methods, (il, method) =>
    {
        il.Emit(ILOpCode.Newobj, constructor);
        il.Emit(ILOpCode.Callvirt, method);
    });

    /// <summary>Classes of ten methods, with fields, an attribute and an interface. All of it runs.</summary>
    public static Body Types(Writer writer, int count)
    {
        TypeDefinitionHandle contract = writer.Interface("IActor");
        MethodDefinitionHandle act = writer.Method("Act", Writer.Virtual, null);
        return SumOfCalls(Make<EntityHandle>(count, i =>
        {
            TypeDefinitionHandle type = writer.Type($"Actor{i}");
            writer.Metadata.AddInterfaceImplementation(type, contract);
            writer.Mark(type);
            writer.Field("health", field => field.Int32());
            writer.Field("target", field => field.Type(type, false));
            MethodDefinitionHandle constructor = writer.Constructor(), step = writer.Method("Step", Writer.Static, One);
            for (int n = 0; n < 6; n++)
                step = writer.Method($"Step{n}", Writer.Static, SumOfCalls([step]));
            writer.Method("Act", Writer.Virtual, SumOfCalls([step]));
            return writer.Method("Spawn", Writer.Static, SumOfVirtualCalls(constructor, [act]));
        }));
    }

    public static Body NestedTypes(Writer writer, int count)
    {
        TypeDefinitionHandle outer = writer.Type("Outer");
        EntityHandle scope = writer.Metadata.AddTypeReference(EntityHandle.ModuleDefinition, default, writer.Text("Outer"));
        return SumOfCalls(Make(count, i =>
        {
            writer.Metadata.AddNestedType(writer.Type($"Inner{i}", flags: TypeAttributes.NestedPublic), outer);
            writer.Method("Get", Writer.Static, One);
            return writer.Reference(writer.Metadata.AddTypeReference(scope, default, writer.Text($"Inner{i}")), "Get");
        }));
    }

    public static Body Instances(Writer writer, int count)
    {
        TypeDefinitionHandle pool = writer.Generic(writer.Type("Pool`1"));
        writer.Method("Get", Writer.Static, One);
        return SumOfCalls(Make(count, i => writer.Reference(writer.Specification(type =>
            type.GenericInstantiation(pool, 1, false).AddArgument().Type(writer.Type($"Item{i}"), false)), "Get")));
    }

    /// <summary>Called by name, as from another assembly.</summary>
    public static Body Methods(Writer writer, int count)
    {
        TypeDefinitionHandle type = writer.Type("Bindings");
        return SumOfCalls(Make(count, i =>
        {
            writer.Mark(writer.Method($"Get{i}", Writer.Static, One));
            return writer.Reference(type, $"Get{i}");
        }));
    }

    public static Body Overrides(Writer writer, int count)
    {
        TypeDefinitionHandle parent = writer.Type("Parent", flags: TypeAttributes.Public | TypeAttributes.Abstract);
        MethodDefinitionHandle[] methods = Make(count, i => writer.Method($"Get{i}", Writer.Virtual, null));
        writer.Type("Child", parent);
        Make(count, i => writer.Method($"Get{i}", Writer.Virtual, One));
        return SumOfVirtualCalls(writer.Constructor(), methods);
    }

    static Body Implement(Writer writer, TypeDefinitionHandle[] contracts, MethodDefinitionHandle[] methods)
    {
        TypeDefinitionHandle type = writer.Type("Service");
        foreach (TypeDefinitionHandle contract in contracts)
            writer.Metadata.AddInterfaceImplementation(type, contract);
        for (int i = 0; i < methods.Length; i++)
        {
            MethodDefinitionHandle method = writer.Method(i % 2 == 0 ? $"Get{i}" : $"Explicit{i}", Writer.Virtual | MethodAttributes.NewSlot, One);
            if (i % 2 != 0)
                writer.Metadata.AddMethodImplementation(type, method, methods[i]);
        }
        return SumOfVirtualCalls(writer.Constructor(), methods);
    }

    public static Body InterfaceMethods(Writer writer, int count) =>
        Implement(writer, [writer.Interface("IService")], Make(count, i => writer.Method($"Get{i}", Writer.Virtual, null)));

    public static Body Interfaces(Writer writer, int count) => Implement(writer, Make(count, i => writer.NextType(i)), Make(count, i =>
    {
        writer.Interface($"IService{i}");
        return writer.Method($"Get{i}", Writer.Virtual, null);
    }));

    public static Body Properties(Writer writer, int count)
    {
        writer.Metadata.AddPropertyMap(writer.Type("Settings"), MetadataTokens.PropertyDefinitionHandle(1));
        BlobHandle signature = writer.Metadata.GetOrAddBlob(new byte[] { 8, 0, 8 });
        return SumOfCalls(Make<EntityHandle>(count, i =>
        {
            MethodDefinitionHandle getter = writer.Method($"get_Value{i}", Writer.Static, One);
            PropertyDefinitionHandle property = writer.Metadata.AddProperty(0, writer.Text($"Value{i}"), signature);
            writer.Metadata.AddMethodSemantics(property, MethodSemanticsAttributes.Getter, getter);
            return getter;
        }));
    }

    /// <summary>Of a class and of an explicit struct, references and numbers by turns.</summary>
    public static Body Fields(Writer writer, int count)
    {
        FieldDefinitionHandle Add(int i) => writer.Field($"field{i}", type => type.PrimitiveType(i % 2 == 0 ? PrimitiveTypeCode.Byte : PrimitiveTypeCode.Object));
        TypeDefinitionHandle overlay = writer.Struct("Overlay", TypeAttributes.ExplicitLayout);
        foreach (int i in Numbers(count))
            writer.Metadata.AddFieldLayout(Add(i), 8 * i);
        writer.Type("Record");
        Make(count, Add);
        writer.Field("overlay", type => type.Type(overlay, true));
        MethodDefinitionHandle constructor = writer.Constructor();
        return new(il =>
        {
            il.Emit(ILOpCode.Newobj, constructor);
            il.OpCode(ILOpCode.Pop);
            il.LoadConstantI4(count);
        });
    }

    public static Body EnumMembers(Writer writer, int count)
    {
        TypeDefinitionHandle key = writer.Type("Key", writer.System("Enum"), TypeAttributes.Public | TypeAttributes.Sealed);
        writer.Field("value__", type => type.Int32(), FieldAttributes.SpecialName | FieldAttributes.RTSpecialName);
        const FieldAttributes literal = FieldAttributes.Static | FieldAttributes.Literal | FieldAttributes.HasDefault;
        foreach (int i in Numbers(count))
            writer.Metadata.AddConstant(writer.Field($"Key{i}", type => type.Type(key, true), literal), i);
        return new(il =>
        {
            il.LoadConstantI4(count);
            il.Emit(ILOpCode.Box, key);
            il.Emit(ILOpCode.Unbox_any, key);
        });
    }

    /// <summary>Strings, which one static constructor stores.</summary>
    public static Body Statics(Writer writer, int count)
    {
        writer.Type("Texts");
        FieldDefinitionHandle[] fields = Make(count, i => writer.Field($"text{i}", type => type.String(), FieldAttributes.Static));
        writer.StaticConstructor(new(il =>
        {
            foreach (int i in Numbers(count))
            {
                il.LoadString(writer.Metadata.GetOrAddUserString($"text {i}"));
                il.Emit(ILOpCode.Stsfld, fields[i]);
            }
        }));
        return Sum(fields, (il, field) =>
        {
            il.Emit(ILOpCode.Ldsfld, field);
            il.OpCode(ILOpCode.Ldnull);
            il.OpCode(ILOpCode.Cgt_un);
        });
    }

    /// <summary>A loop goes through each case of one switch.</summary>
    public static Body Cases(Writer _, int count) => new(il =>
    {
        LabelHandle top = il.Here(), end = il.DefineLabel();
        LabelHandle[] cases = Make(count, _ => il.DefineLabel());
        il.LoadLocal(0);
        SwitchInstructionEncoder table = il.Switch(count);
        Array.ForEach(cases, table.Branch);
        il.Branch(ILOpCode.Br, end);
        foreach (int i in Numbers(count))
        {
            il.MarkLabel(cases[i]);
            il.LoadConstantI4(i + 1);
            il.StoreLocal(0);
            il.Branch(ILOpCode.Br, top);
        }
        il.MarkLabel(end);
        il.LoadLocal(0);
    }, 1);

    /// <summary>Pushes `local0 >= 0 ? 1 : 0`.</summary>
    static void Choose(InstructionEncoder il)
    {
        LabelHandle negative = il.DefineLabel(), end = il.DefineLabel();
        il.LoadLocal(0);
        il.LoadConstantI4(0);
        il.Branch(ILOpCode.Blt, negative);
        il.LoadConstantI4(1);
        il.Branch(ILOpCode.Br, end);
        il.MarkLabel(negative);
        il.LoadConstantI4(0);
        il.MarkLabel(end);
    }

    public static Body Conditions(Writer _, int count) => Sum(Numbers(count), (il, _) => Choose(il));

    /// <summary>Each is assigned in the first half of the method and read in the second.</summary>
    public static Body Locals(Writer _, int count) => Each(Numbers(2 * count), (il, i) =>
    {
        if (i < count)
        {
            Choose(il);
            il.StoreLocal(i + 1);
        }
        else
        {
            il.Tally(() => il.LoadLocal(i - count + 1));
        }
    }, count + 1);

    /// <summary>Each goes round often enough to be promoted.</summary>
    public static Body Loops(Writer _, int count) => Each(Numbers(count), (il, _) =>
    {
        il.Tally(() => il.LoadConstantI4(1));
        il.LoadConstantI4(4000);
        il.StoreLocal(1);
        LabelHandle top = il.Here();
        il.LoadLocal(1);
        il.LoadConstantI4(1);
        il.OpCode(ILOpCode.Sub);
        il.OpCode(ILOpCode.Dup);
        il.StoreLocal(1);
        il.Branch(ILOpCode.Brtrue, top);
    }, 2);

    /// <summary>Finally, catch and filter by turns.</summary>
    public static Body Clauses(Writer writer, int count)
    {
        writer.Type("Work");
        MethodDefinitionHandle work = writer.Method("Do", Writer.Static, One);
        return Each(Numbers(count), (il, i) =>
        {
            LabelHandle start = il.Here(), end = il.DefineLabel();
            il.Tally(() => il.Call(work));
            il.Branch(ILOpCode.Leave, end);
            LabelHandle after = il.Here();
            if (i % 3 == 0)
            {
                il.OpCode(ILOpCode.Endfinally);
                il.ControlFlowBuilder!.AddFinallyRegion(start, after, after, end);
            }
            else if (i % 3 == 1)
            {
                il.Branch(ILOpCode.Leave, end);
                il.ControlFlowBuilder!.AddCatchRegion(start, after, after, end, writer.System("Exception"));
            }
            else
            {
                il.OpCode(ILOpCode.Pop);
                il.LoadLocal(0);
                il.OpCode(ILOpCode.Endfilter);
                il.ControlFlowBuilder!.AddFilterRegion(start, after, il.Here(), end, after);
                il.Branch(ILOpCode.Leave, end);
            }
            il.MarkLabel(end);
        });
    }
}
