// Seeded structs of every layout, nested in each other: their sizes and offsets are .NET's.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;

static class Program
{
    static readonly Type[] Leaves =
    [
        typeof(byte), typeof(bool), typeof(short), typeof(char), typeof(int), typeof(float), typeof(long),
        typeof(double), typeof(nint), typeof(DayOfWeek), typeof(int*), typeof(Guid), typeof(decimal), typeof(DateTime),
        typeof(Int128), typeof(Vector3), typeof(Vector128<int>), typeof(short?), typeof((byte, short)),
        typeof((int, int, int)), typeof((byte, byte, byte)), typeof(ValueTuple),
    ];

    static readonly Type[] Traced = [typeof(object), typeof(string), typeof(KeyValuePair<byte, object>)];
    static readonly int[] Packings = [0, 0, 0, 1, 2, 4, 8, 16];

    static TypeBuilder MakeStruct(ModuleBuilder module, Random random, int number, List<Type> plain, List<Type> traced)
    {
        TypeAttributes layout = random.Next(5) switch
        {
            0 => TypeAttributes.ExplicitLayout,
            1 or 2 => TypeAttributes.AutoLayout,
            _ => TypeAttributes.SequentialLayout,
        };
        int size = random.Next(5) == 0 ? random.Next(1, 40) : 0;
        TypeBuilder type = module.DefineType($"S{number}", TypeAttributes.Public | TypeAttributes.Sealed | layout,
            typeof(ValueType), (PackingSize)Packings[random.Next(Packings.Length)], size);
        bool isExplicit = layout == TypeAttributes.ExplicitLayout, hasReferences = false;
        int count = random.Next(6);
        if (count == 1 && !isExplicit && size == 0 && random.Next(2) == 0)
            type.SetCustomAttribute(new(typeof(InlineArrayAttribute).GetConstructors()[0], [random.Next(1, 6)]));

        for (int i = 0; i < count; i++)
        {
            bool isTraced = random.Next(8) == 0 && (!isExplicit || i == 0);
            hasReferences |= isTraced;
            IList<Type> choices = isTraced ? (isExplicit ? [typeof(object)] : traced) : random.Next(4) == 0 ? plain : Leaves;
            FieldBuilder field = type.DefineField($"f{i}", choices[random.Next(choices.Count)], FieldAttributes.Public);
            if (isExplicit) field.SetOffset(isTraced ? 0 : random.Next(20) + (hasReferences ? 8 : 0));

            MethodBuilder offset = type.DefineMethod($"Offset{i}", MethodAttributes.Public | MethodAttributes.Static, typeof(int), []);
            ILGenerator il = offset.GetILGenerator();
            LocalBuilder value = il.DeclareLocal(type);
            il.Emit(OpCodes.Ldloca, value);
            il.Emit(OpCodes.Ldflda, field);
            il.Emit(OpCodes.Ldloca, value);
            il.Emit(OpCodes.Sub);
            il.Emit(OpCodes.Conv_I4);
            il.Emit(OpCodes.Ret);
        }
        (hasReferences ? traced : plain).Add(type);
        return type;
    }

    static void Main(string[] arguments)
    {
        int count = arguments.Length > 0 ? int.Parse(arguments[0]) : 150;
        var builder = new PersistedAssemblyBuilder(new AssemblyName("Structs"), typeof(object).Assembly);
        ModuleBuilder module = builder.DefineDynamicModule("Structs");
        var random = new Random(1);
        List<Type> plain = [typeof(byte)], traced = [.. Traced];
        for (int i = 0; i < count; i++) MakeStruct(module, random, i, plain, traced).CreateType();
        var bytes = new MemoryStream();
        builder.Save(bytes);

        foreach (Type type in Assembly.Load(bytes.ToArray()).GetTypes())
        {
            var fields = type.GetFields().OrderBy(field => field.Name)
                .Select(field => $"{field.FieldType.Name}@{type.GetMethod($"Offset{field.Name[1..]}").Invoke(null, null)}");
            var layout = type.StructLayoutAttribute;
            Console.WriteLine($"{type.Name} {layout.Value} pack {layout.Pack} size {layout.Size}: " +
                $"{RuntimeHelpers.SizeOf(type.TypeHandle)} {string.Join(" ", fields)}");
        }
    }
}
