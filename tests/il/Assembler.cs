// Turns a listing (NAME.cil) into a program. Each line is one of these, and '#' starts a comment:
//   implements INTERFACE                 the one class, Tests, implements it
//   method [virtual] RESULT NAME(TYPES)  starts a method of Tests
//   show NAME(CONSTANTS)                 Main calls it, and prints its result or what it threw
//   locals TYPES
//   LABEL:
//   try | catch [TYPE] | filter | fault | finally | end      leaving a block by its end is implied
//   OPCODE [OPERAND] [; OPCODE [OPERAND]]...
// A member is NAME in Tests, or TYPE::NAME with (TYPES) after it if it is overloaded.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

sealed class Assembler
{
    static readonly Dictionary<string, OpCode> Opcodes =
        typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!).ToDictionary(opcode => opcode.Name!);

    static readonly Dictionary<string, Type> Keywords = new()
    {
        ["void"] = typeof(void),
        ["bool"] = typeof(bool),
        ["sbyte"] = typeof(sbyte),
        ["byte"] = typeof(byte),
        ["short"] = typeof(short),
        ["int"] = typeof(int),
        ["long"] = typeof(long),
        ["nint"] = typeof(nint),
        ["float"] = typeof(float),
        ["double"] = typeof(double),
        ["string"] = typeof(string),
        ["object"] = typeof(object),
    };

    readonly PersistedAssemblyBuilder assembly;
    readonly TypeBuilder tests;
    readonly ConstructorBuilder constructor;
    readonly MethodBuilder main;
    readonly Dictionary<string, (MethodBuilder Builder, Type[] Parameters)> methods = [];
    readonly Dictionary<string, Label> labels = [];
    ILGenerator il;

    Assembler(string name)
    {
        assembly = new(new AssemblyName(name), typeof(object).Assembly);
        tests = assembly.DefineDynamicModule(name).DefineType("Tests", TypeAttributes.Public);
        constructor = tests.DefineDefaultConstructor(MethodAttributes.Public);
        main = tests.DefineMethod("Main", MethodAttributes.Static, typeof(void), []);
        il = main.GetILGenerator();
    }

    static void Main(string[] paths)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        string[] lines = [.. File.ReadLines(paths[0]).Select(line => line.Split('#')[0].Trim())];
        var assembler = new Assembler(Path.GetFileNameWithoutExtension(paths[1]));
        foreach (string line in lines.Where(line => line.StartsWith("method ")))
            assembler.Declare(Cut(line, " ").After);
        foreach (string statement in lines.SelectMany(line => Items(line, ';')))
        {
            try
            {
                assembler.Assemble(statement);
            }
            catch (SystemException error)
            {
                throw new InvalidDataException($"{paths[0]}: cannot assemble '{statement}'", error);
            }
        }
        assembler.Save(paths[1]);
    }

    static (string Before, string After) Cut(string text, string separator) =>
        text.Split(separator, 2) is [var before, var after] ? (before, after) : (text, "");

    static string[] Items(string list, char separator = ',') =>
        list.Split(separator, StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries);

    static (string Name, string[] Items) Call(string text) => (Cut(text, "(").Before, Items(Cut(text, "(").After.TrimEnd(')')));

    static Type TypeNamed(string name) => name switch
    {
        [.. var element, '&'] => TypeNamed(element).MakeByRefType(),
        [.. var element, '[', ']'] => TypeNamed(element).MakeArrayType(),
        _ => Keywords.GetValueOrDefault(name) ?? typeof(Log).Assembly.GetType(name) ?? Type.GetType("System." + name, true)!,
    };

    static Type[] Types(string[] names) => [.. names.Select(TypeNamed)];

    static OpCode LoadConstant(Type type) => Type.GetTypeCode(type) switch
    {
        TypeCode.Int64 => OpCodes.Ldc_I8,
        TypeCode.Single => OpCodes.Ldc_R4,
        TypeCode.Double => OpCodes.Ldc_R8,
        _ => OpCodes.Ldc_I4,
    };

    void Declare(string heading)
    {
        var (words, parameters) = Call(heading);
        string[] parts = Items(words, ' ');
        var kind = parts[0] == "virtual" ? MethodAttributes.Virtual | MethodAttributes.NewSlot : MethodAttributes.Static;
        var method = tests.DefineMethod(parts[^1], MethodAttributes.Public | kind, TypeNamed(parts[^2]), Types(parameters));
        methods.Add(method.Name, (method, Types(parameters)));
    }

    void Assemble(string statement)
    {
        var (word, rest) = Cut(statement, " ");
        switch (word)
        {
            case "method":
                il = methods[Items(Call(rest).Name, ' ')[^1]].Builder.GetILGenerator();
                labels.Clear();
                break;
            case "implements": tests.AddInterfaceImplementation(TypeNamed(rest)); break;
            case "show": Show(rest); break;
            case "locals": Array.ForEach(Types(Items(rest)), type => il.DeclareLocal(type)); break;
            case "try": il.BeginExceptionBlock(); break;
            case "catch": il.BeginCatchBlock(rest == "" ? null : TypeNamed(rest)); break;
            case "filter": il.BeginExceptFilterBlock(); break;
            case "fault": il.BeginFaultBlock(); break;
            case "finally": il.BeginFinallyBlock(); break;
            case "end": il.EndExceptionBlock(); break;
            case [.. var label, ':']: il.MarkLabel(LabelNamed(label)); break;
            default: Emit(Opcodes[word], rest); break;
        }
    }

    void Show(string call)
    {
        var (name, constants) = Call(call);
        var (method, parameters) = methods[name];
        il = main.GetILGenerator();
        il.BeginExceptionBlock();
        foreach (var (type, constant) in parameters.Zip(constants))
            Emit(LoadConstant(type), constant);
        il.Emit(OpCodes.Call, method);
        if (method.ReturnType.IsValueType)
            il.Emit(OpCodes.Box, method.ReturnType);
        Emit(OpCodes.Ldstr, call);
        Emit(OpCodes.Call, "Log::Result");
        il.BeginCatchBlock(typeof(Exception));
        Emit(OpCodes.Ldstr, call);
        Emit(OpCodes.Call, "Log::Thrown");
        il.EndExceptionBlock();
    }

    Label LabelNamed(string name) => labels.TryGetValue(name, out Label label) ? label : labels[name] = il.DefineLabel();

    void Emit(OpCode opcode, string operand)
    {
        switch (opcode.OperandType)
        {
            case OperandType.InlineNone: il.Emit(opcode); break;
            case OperandType.ShortInlineI or OperandType.ShortInlineVar: il.Emit(opcode, (byte)int.Parse(operand)); break;
            case OperandType.InlineVar: il.Emit(opcode, short.Parse(operand)); break;
            case OperandType.InlineI: il.Emit(opcode, int.Parse(operand)); break;
            case OperandType.InlineI8: il.Emit(opcode, long.Parse(operand)); break;
            case OperandType.ShortInlineR: il.Emit(opcode, float.Parse(operand)); break;
            case OperandType.InlineR: il.Emit(opcode, double.Parse(operand)); break;
            case OperandType.InlineString: il.Emit(opcode, operand.Trim('"')); break;
            case OperandType.InlineBrTarget or OperandType.ShortInlineBrTarget: il.Emit(opcode, LabelNamed(operand)); break;
            case OperandType.InlineSwitch: il.Emit(opcode, [.. Items(operand).Select(LabelNamed)]); break;
            case OperandType.InlineType or OperandType.InlineTok: il.Emit(opcode, TypeNamed(operand)); break;
            case OperandType.InlineField: il.Emit(opcode, TypeNamed(Cut(operand, "::").Before).GetField(Cut(operand, "::").After)!); break;
            case OperandType.InlineMethod: EmitMethod(opcode, operand); break;
            default: il.EmitCalli(opcode, CallingConventions.Standard, TypeNamed(Call(operand).Name), Types(Call(operand).Items), null); break;
        }
    }

    /// <summary>The operand of newobj is a type, whose constructor takes nothing.</summary>
    void EmitMethod(OpCode opcode, string operand)
    {
        var (owner, member) = Cut(operand, "::");
        if (opcode == OpCodes.Newobj)
            il.Emit(opcode, owner == tests.Name ? constructor : TypeNamed(owner).GetConstructor([])!);
        else if (member == "")
            il.Emit(opcode, methods[operand].Builder);
        else if (member.Contains('('))
            il.Emit(opcode, TypeNamed(owner).GetMethod(Call(member).Name, Types(Call(member).Items))!);
        else
            il.Emit(opcode, TypeNamed(owner).GetMethod(member)!);
    }

    void Save(string path)
    {
        main.GetILGenerator().Emit(OpCodes.Ret);
        tests.CreateType();
        MetadataBuilder metadata = assembly.GenerateMetadata(out BlobBuilder code, out BlobBuilder fieldData);
        var entryPoint = MetadataTokens.MethodDefinitionHandle(main.MetadataToken);
        var image = new BlobBuilder();
        new ManagedPEBuilder(PEHeaderBuilder.CreateExecutableHeader(), new(metadata), code, fieldData, entryPoint: entryPoint).Serialize(image);
        File.WriteAllBytes(path, image.ToArray());
    }
}
