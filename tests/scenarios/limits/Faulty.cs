// Libraries that are cyclic, expand without end, or pass a limit if `count` is large enough.
using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using static Instructions;

static class Faulty
{
    /// <summary>Loads the type, and asks whether an array of it is a string or has an interface.</summary>
    static Body Use(Writer writer, EntityHandle type, int result) => new(il =>
    {
        il.LoadConstantI4(0);
        il.Emit(ILOpCode.Newarr, type);
        il.Emit(ILOpCode.Isinst, writer.Specification(array => array.SZArray().Type(writer.System("IDisposable"), false)));
        il.OpCode(ILOpCode.Pop);
        il.LoadConstantI4(result);
    });

    static SignatureTypeEncoder Over(this SignatureTypeEncoder type, EntityHandle generic, bool isStruct = false) =>
        type.GenericInstantiation(generic, 1, isStruct).AddArgument();

    static EntityHandle OverInt(Writer writer, EntityHandle generic, bool isStruct = false) =>
        writer.Specification(type => type.Over(generic, isStruct).Int32());

    /// <summary>Each of `count` types is given the next. The last is given the first, if it is a cycle.</summary>
    static Body Chain(Writer writer, int count, bool isCycle, Action<string, EntityHandle?> add)
    {
        TypeDefinitionHandle first = writer.NextType();
        for (int i = 1; i <= count; i++)
            add($"Link{i}", i < count ? writer.NextType(1) : isCycle ? first : null);
        return Use(writer, first, count);
    }

    static Body Classes(Writer writer, int count, bool isCycle) => Chain(writer, count, isCycle, (name, next) => writer.Type(name, next));

    static Body Structs(Writer writer, int count, bool isCycle) => Chain(writer, count, isCycle, (name, next) =>
    {
        writer.Struct(name);
        writer.Field("next", type => type.Type(next ?? writer.System("Guid"), true));
    });

    static Body Contracts(Writer writer, int count, bool isCycle) => Chain(writer, count, isCycle, (name, next) =>
        writer.Metadata.AddInterfaceImplementation(writer.Interface(name), next ?? writer.System("ICloneable")));

    public static Body BaseChain(Writer writer, int count) => Classes(writer, count, false);

    public static Body BaseCycle(Writer writer, int count) => Classes(writer, count, true);

    public static Body StructChain(Writer writer, int count) => Structs(writer, count, false);

    public static Body StructCycle(Writer writer, int count) => Structs(writer, count, true);

    public static Body InterfaceChain(Writer writer, int count) => Contracts(writer, count, false);

    public static Body InterfaceCycle(Writer writer, int count) => Contracts(writer, count, true);

    /// <summary>Each struct holds two of the next, so sizes double.</summary>
    public static Body DoublingStructs(Writer writer, int count) => Chain(writer, count, false, (name, next) =>
    {
        writer.Struct(name);
        writer.Field("left", type => type.Type(next ?? writer.System("Guid"), true));
        writer.Field("right", type => type.Type(next ?? writer.System("Guid"), true));
    });

    public static Body DeepSignature(Writer writer, int count) => Use(writer, writer.Specification(type =>
        Enumerable.Range(0, count).Aggregate(type, (outer, _) => outer.SZArray()).Int32()), count);

    public static Body SignatureCycle(Writer writer, int count) => Use(writer, writer.Specification(type =>
        type.Builder.WriteBytes(new byte[] { 0x1D, 0x12, 1 << 2 | 2 })), count);

    /// <summary>struct Grow&lt;T&gt; { Grow&lt;T[]&gt; next; }</summary>
    public static Body ExpandingStruct(Writer writer, int count)
    {
        TypeDefinitionHandle grow = writer.Generic(writer.Struct("Grow`1"));
        writer.Field("next", type => type.Over(grow, true).SZArray().GenericTypeParameter(0));
        return Use(writer, OverInt(writer, grow, true), count);
    }

    /// <summary>class Grow&lt;T&gt; : Grow&lt;T[]&gt;</summary>
    public static Body ExpandingBase(Writer writer, int count)
    {
        EntityHandle parent = writer.Specification(type => type.Over(writer.NextType()).SZArray().GenericTypeParameter(0));
        return Use(writer, OverInt(writer, writer.Generic(writer.Type("Grow`1", parent))), count);
    }

    /// <summary>interface Grow&lt;T&gt; : Grow&lt;T[]&gt;, Grow&lt;Grow&lt;T&gt;&gt;</summary>
    public static Body ExpandingInterface(Writer writer, int count)
    {
        TypeDefinitionHandle grow = writer.Generic(writer.Interface("Grow`1"));
        writer.Metadata.AddInterfaceImplementation(grow, writer.Specification(type => type.Over(grow).SZArray().GenericTypeParameter(0)));
        writer.Metadata.AddInterfaceImplementation(grow, writer.Specification(type => type.Over(grow).Over(grow).GenericTypeParameter(0)));
        return Use(writer, OverInt(writer, grow), count);
    }

    /// <summary>Grow&lt;T&gt;.Get calls Grow&lt;Tuple&lt;T, T&gt;&gt;.Get, so names double.</summary>
    public static Body ExpandingCall(Writer writer, int _)
    {
        TypeDefinitionHandle grow = writer.Generic(writer.Type("Grow`1"));
        EntityHandle next = writer.Specification(type =>
        {
            GenericTypeArgumentsEncoder pair = type.Over(grow).GenericInstantiation(writer.System("Tuple`2"), 2, false);
            pair.AddArgument().GenericTypeParameter(0);
            pair.AddArgument().GenericTypeParameter(0);
        });
        writer.Method("Get", Writer.Static, new(il => il.Call(writer.Reference(next, "Get"))));
        return new(il => il.Call(writer.Reference(OverInt(writer, grow), "Get")));
    }

    public static Body LongMethod(Writer _, int count) => new(il =>
    {
        il.CodeBuilder.WriteBytes((byte)ILOpCode.Nop, count);
        il.LoadConstantI4(count);
    });

    public static Body ManyLocals(Writer _, int count) => new(il => il.LoadConstantI4(count), count);

    /// <summary>Its locals are a megabyte each.</summary>
    public static Body LargeFrame(Writer writer, int count)
    {
        TypeDefinitionHandle block = writer.Struct("Block");
        writer.Metadata.AddTypeLayout(block, 0, 1 << 20);
        return new(il => il.LoadConstantI4(count), count, type => type.Type(block, true));
    }

    /// <summary>One variable, passed `count` times in a call through a pointer.</summary>
    public static Body LargeCall(Writer writer, int count)
    {
        TypeDefinitionHandle block = writer.Struct("Block");
        writer.Metadata.AddTypeLayout(block, 0, 1 << 20);
        BlobHandle signature = writer.Blob(blob => blob.MethodSignature().Parameters(count, result => result.Type().Int32(), list =>
        {
            for (int i = 0; i < count; i++)
                list.AddParameter().Type().Type(block, true);
        }));
        return new(il =>
        {
            for (int i = 0; i < count; i++)
                il.LoadLocal(0);
            il.LoadConstantI8(0);
            il.OpCode(ILOpCode.Conv_i);
            il.CallIndirect(writer.Metadata.AddStandaloneSignature(signature));
        }, 1, type => type.Type(block, true));
    }

    public static Body NestedClauses(Writer _, int count) => Each([0], (il, _) =>
    {
        LabelHandle start = il.Here(), end = il.DefineLabel();
        il.Branch(ILOpCode.Leave, end);
        for (int i = 0; i < count; i++)
        {
            LabelHandle handler = il.Here();
            il.Tally(() => il.LoadConstantI4(1));
            il.OpCode(ILOpCode.Endfinally);
            il.ControlFlowBuilder!.AddFinallyRegion(start, handler, handler, il.Here());
        }
        il.MarkLabel(end);
    });

    /// <summary>A method for each instruction that takes a token, and each table's row 0, 1 and one past its end.</summary>
    public static Body BadTokens(Writer writer, int _)
    {
        writer.Type("Tokens");
        writer.Field("field", type => type.Int32());
        var opcodes = typeof(System.Reflection.Emit.OpCodes).GetFields().Select(field => (System.Reflection.Emit.OpCode)field.GetValue(null)!)
            .Where(opcode => opcode.OperandType.ToString() is "InlineField" or "InlineMethod" or "InlineSig" or "InlineString" or "InlineTok" or "InlineType");
        foreach (var opcode in opcodes)
            foreach (int table in new[] { 0, 1, 2, 4, 6, 0x0A, 0x11, 0x1B, 0x23, 0x2B, 0x3F, 0x70, 0xFF })
                foreach (int row in table is 0 or 0x23 or 0x3F or 0xFF ? new[] { 0, 1 } : [0, 0xFFFFFF])
                    writer.Method($"{opcode.Name}_{table:x}_{row:x}", Writer.Static, new(il =>
                    {
                        il.LoadConstantI4(0);
                        il.OpCode((ILOpCode)(ushort)opcode.Value);
                        il.Token(table << 24 | row);
                    }));
        return One;
    }
}
