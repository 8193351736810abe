// Writes a library whose metadata and IL no compiler would: `Writer SHAPE COUNT OUTPUT`. Each shape is a method of
// Large or Faulty. It adds its types, and returns the code of `static int Subject.Run()`.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

/// <summary>A method's body. Its locals are all of one type.</summary>
sealed record Body(Action<InstructionEncoder> Code, int Locals = 0, Action<SignatureTypeEncoder>? LocalType = null);

/// <summary>Members belong to the latest type. Every method but a constructor takes nothing and returns an int.</summary>
sealed class Writer
{
    public const MethodAttributes Static = MethodAttributes.Public | MethodAttributes.Static;
    public const MethodAttributes Virtual = MethodAttributes.Public | MethodAttributes.Virtual;
    const MethodAttributes Special = MethodAttributes.SpecialName | MethodAttributes.RTSpecialName;

    public readonly MetadataBuilder Metadata = new();
    readonly MethodBodyStreamEncoder bodies = new(new BlobBuilder());
    readonly Dictionary<string, EntityHandle> systemTypes = [];
    readonly AssemblyReferenceHandle framework;

    Writer()
    {
        Metadata.AddModule(0, Text("Subject.dll"), Metadata.GetOrAddGuid(new Guid(1, 0, 0, new byte[8])), default, default);
        Metadata.AddAssembly(Text("Subject"), new(1, 0), default, default, 0, 0);
        framework = Metadata.AddAssemblyReference(Text("System.Runtime"), new(10, 0, 0, 0), default, default, 0, default);
        Type("<Module>", default(EntityHandle), 0);
    }

    static void Main(string[] words)
    {
        var writer = new Writer();
        MethodInfo shape = typeof(Large).GetMethod(words[0]) ?? typeof(Faulty).GetMethod(words[0])!;
        var body = (Body)shape.Invoke(null, [writer, int.Parse(words[1])])!;
        writer.Type("Subject");
        writer.Method("Run", Static, body);
        var image = new BlobBuilder();
        var metadata = new MetadataRootBuilder(writer.Metadata, suppressValidation: true);
        new ManagedPEBuilder(PEHeaderBuilder.CreateLibraryHeader(), metadata, writer.bodies.Builder).Serialize(image);
        File.WriteAllBytes(words[2], image.ToArray());
    }

    public StringHandle Text(string text) => Metadata.GetOrAddString(text);

    public BlobHandle Blob(Action<BlobEncoder> encode)
    {
        var blob = new BlobBuilder(32);
        encode(new(blob));
        return Metadata.GetOrAddBlob(blob);
    }

    public BlobHandle Signature(bool hasThis) => Metadata.GetOrAddBlob(new byte[] { (byte)(hasThis ? 0x20 : 0), 0, 8 });

    BlobHandle VoidSignature(bool hasThis) => Metadata.GetOrAddBlob(new byte[] { (byte)(hasThis ? 0x20 : 0), 0, 1 });

    public EntityHandle System(string name) => systemTypes.TryGetValue(name, out EntityHandle known)
        ? known
        : systemTypes[name] = Metadata.AddTypeReference(framework, Text("System"), Text(name));

    public EntityHandle Specification(Action<SignatureTypeEncoder> type) =>
        Metadata.AddTypeSpecification(Blob(blob => type(blob.TypeSpecificationSignature())));

    public TypeDefinitionHandle NextType(int skipped = 0) =>
        MetadataTokens.TypeDefinitionHandle(Metadata.GetRowCount(TableIndex.TypeDef) + 1 + skipped);

    public MethodDefinitionHandle NextMethod => MetadataTokens.MethodDefinitionHandle(Metadata.GetRowCount(TableIndex.MethodDef) + 1);

    public TypeDefinitionHandle Type(string name, EntityHandle? parent = null, TypeAttributes flags = TypeAttributes.Public) =>
        Metadata.AddTypeDefinition(flags, default, Text(name), parent ?? System("Object"),
            MetadataTokens.FieldDefinitionHandle(Metadata.GetRowCount(TableIndex.Field) + 1), NextMethod);

    public TypeDefinitionHandle Struct(string name, TypeAttributes layout = TypeAttributes.SequentialLayout) =>
        Type(name, System("ValueType"), TypeAttributes.Public | TypeAttributes.Sealed | layout);

    public TypeDefinitionHandle Interface(string name) =>
        Type(name, default(EntityHandle), TypeAttributes.Public | TypeAttributes.Interface | TypeAttributes.Abstract);

    /// <summary>Gives the type one type parameter.</summary>
    public TypeDefinitionHandle Generic(TypeDefinitionHandle type)
    {
        Metadata.AddGenericParameter(type, 0, Text("T"), 0);
        return type;
    }

    public FieldDefinitionHandle Field(string name, Action<SignatureTypeEncoder> type, FieldAttributes flags = 0) =>
        Metadata.AddFieldDefinition(FieldAttributes.Public | flags, Text(name), Blob(blob => type(blob.FieldSignature())));

    public MethodDefinitionHandle Method(string name, MethodAttributes flags, Body? body) =>
        Method(name, flags, Signature(!flags.HasFlag(MethodAttributes.Static)), body);

    MethodDefinitionHandle Method(string name, MethodAttributes flags, BlobHandle signature, Body? body) =>
        Metadata.AddMethodDefinition(body is null ? flags | MethodAttributes.Abstract | MethodAttributes.NewSlot : flags, 0, Text(name),
            signature, body is null ? -1 : Add(body), MetadataTokens.ParameterHandle(1));

    public MethodDefinitionHandle Constructor() => Method(".ctor", MethodAttributes.Public | Special, VoidSignature(true), new(_ => { }));

    public void StaticConstructor(Body body) => Method(".cctor", Static | Special, VoidSignature(false), body);

    public EntityHandle Reference(EntityHandle owner, string name) => Metadata.AddMemberReference(owner, Text(name), Signature(false));

    public void Mark(EntityHandle subject) => Metadata.AddCustomAttribute(subject,
        Metadata.AddMemberReference(System("ObsoleteAttribute"), Text(".ctor"), VoidSignature(true)),
        Metadata.GetOrAddBlob(new byte[] { 1, 0, 0, 0 }));

    int Add(Body body)
    {
        var il = new InstructionEncoder(new BlobBuilder(16), new ControlFlowBuilder());
        body.Code(il);
        il.OpCode(ILOpCode.Ret);
        StandaloneSignatureHandle locals = body.Locals == 0 ? default : Metadata.AddStandaloneSignature(Blob(blob =>
        {
            LocalVariablesEncoder list = blob.LocalVariableSignature(body.Locals);
            for (int i = 0; i < body.Locals; i++)
                (body.LocalType ?? (type => type.Int32()))(list.AddVariable().Type());
        }));
        return bodies.AddMethodBody(il, localVariablesSignature: locals);
    }
}

static class Instructions
{
    public static readonly Body One = new(il => il.LoadConstantI4(1));

    public static void Emit(this InstructionEncoder il, ILOpCode opcode, EntityHandle token)
    {
        il.OpCode(opcode);
        il.Token(token);
    }

    public static LabelHandle Here(this InstructionEncoder il)
    {
        LabelHandle label = il.DefineLabel();
        il.MarkLabel(label);
        return label;
    }

    /// <summary>Adds to local 0 what `term` pushes.</summary>
    public static void Tally(this InstructionEncoder il, Action term)
    {
        il.LoadLocal(0);
        term();
        il.OpCode(ILOpCode.Add);
        il.StoreLocal(0);
    }

    /// <summary>Runs the statement for each item, and returns local 0.</summary>
    public static Body Each<T>(IEnumerable<T> items, Action<InstructionEncoder, T> statement, int locals = 1) => new(il =>
    {
        foreach (T item in items)
            statement(il, item);
        il.LoadLocal(0);
    }, locals);

    public static Body Sum<T>(IEnumerable<T> items, Action<InstructionEncoder, T> term, int locals = 1) =>
        Each(items, (il, item) => il.Tally(() => term(il, item)), locals);
}
