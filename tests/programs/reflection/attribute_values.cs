// Every kind of value that an attribute can hold, in every place that one can stand.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

[assembly: Note("assembly")]
[module: Note("module")]

enum Small : byte { A = 200 }
class Outer<T> { public enum Nested : long { B = long.MinValue } }

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
class NoteAttribute(object value) : Attribute
{
    public object Field;
    public Type[] Types { get; set; }
    public Small Small { get; set; }
    public string Text { get; set; } = "unset";

    public override string ToString() => $"Note({Program.Show(value)}, {Program.Show(Field)}, {Program.Show(Types)}, {Small}, {Text})";
}

[AttributeUsage(AttributeTargets.All, Inherited = false)]
class ExactAttribute(bool a, char b, sbyte c, ushort d, ulong e, float f, double g, string h, Type i, Small j, int[] k, params object[] rest) : Attribute
{
    public override string ToString() => Program.Show(new object[] { a, b, c, d, e, f, g, h, i, j, k, rest });
}

[AttributeUsage(AttributeTargets.Class, AllowMultiple = true)]
class TypedAttribute<T>(T value) : Attribute
{
    public override string ToString() => $"Typed<{typeof(T)}>({Program.Show(value)})";
}

class RefusesAttribute(int _) : Attribute
{
    public int Value { get => 0; set => throw new FormatException(); }
}

[Exact(true, 'é', -5, 65535, ulong.MaxValue, 0.5f, -1e300, "naïve\0text", typeof(Dictionary<,>), Small.A, [1, -2], 1, "two", null, new[] { Small.A })]
[Note(Outer<int>.Nested.B, Field = new object[] { typeof(List<Uri>[]), new string[] { null, "" }, 1.5 }, Small = Small.A)]
[Note(null, Types = [typeof(int*), null], Text = null, Field = DayOfWeek.Monday)]
[Typed<Small[]>([Small.A]), Typed<string>("s"), Serializable]
class Parent<[Note("type parameter")] T>
{
    [Note("field"), NonSerialized] public int Field;
    [Note("property")] public virtual int Property => 0;
    [Note("event")] public virtual event Action Event;
    [Note("constructor")] public Parent() { }

    [Note("method"), Exact(false, 'a', 0, 0, 0, 0, 0, null, null, 0, null, null)]
    [return: Note("result")]
    public virtual void Method<[Note("method parameter")] U>([Note("parameter")] int value) { }
}

[Note("child")]
class Child : Parent<int>
{
    public override int Property => 1;
    public override event Action Event;
    [Note("override")] public override void Method<U>(int value) { }
}

[Refuses(1, Value = 2)]
static class Program
{
    public static string Show(object value) => value switch
    {
        null => "null",
        string text => $"'{text.Replace('\0', '0')}'",
        IEnumerable items => $"{value.GetType().Name}{{{string.Join(" ", items.Cast<object>().Select(Show))}}}",
        _ => $"{value.GetType().Name}:{value}",
    };

    static void Print(object place, IEnumerable<Attribute> attributes) => Console.WriteLine($"{place}: {string.Join("; ", attributes)}");

    static void Main()
    {
        Print("assembly", typeof(Program).Assembly.GetCustomAttributes<NoteAttribute>());
        Print("module", typeof(Program).Module.GetCustomAttributes<NoteAttribute>());
        Print("type parameter", typeof(Parent<>).GetGenericArguments()[0].GetCustomAttributes());
        foreach (Type type in new[] { typeof(Parent<>), typeof(Parent<string>), typeof(Child) })
        {
            Print(type, type.GetCustomAttributes(inherit: true).Cast<Attribute>());
            foreach (MemberInfo member in type.GetMembers().Where(member => member.DeclaringType != typeof(object)))
                Print(member, member.GetCustomAttributes());
            MethodInfo method = type.GetMethod("Method");
            Print("result", method.ReturnParameter.GetCustomAttributes());
            Print("parameter", method.GetParameters()[0].GetCustomAttributes());
            Print("method parameter", method.GetGenericArguments()[0].GetCustomAttributes());
        }
        foreach (CustomAttributeData data in typeof(Parent<>).CustomAttributes) Console.WriteLine(data.ToString().Replace('\0', '0'));
        Console.WriteLine(typeof(Child).IsDefined(typeof(TypedAttribute<>), inherit: true));
        try { typeof(Program).GetCustomAttributes(); }
        catch (CustomAttributeFormatException error) { Console.WriteLine(error.Message); }
    }
}
