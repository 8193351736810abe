// On .NET: what a patch should come to. Each build starts afresh and makes its things again, and then gets the
// state of the last: the statics that were played with, and all that the things hold. Members are matched by
// the identities at the ends of their names. Standard input says which builds of each program to pass over.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Text;
using System.Text.Json;
using System.Text.RegularExpressions;

foreach (JsonProperty program in JsonDocument.Parse(Console.In.ReadToEnd()).RootElement.EnumerateObject())
    new Restarted(args[0], program.Name, [.. program.Value.EnumerateArray().Select(item => item.GetBoolean())]).Run();

sealed class Restarted(string folder, string name, bool[] isRefused) : Player(folder, name)
{
    const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;
    // The most stops that a coroutine makes before it repeats one, with room to spare.
    const int LongestLap = 40;
    static readonly Regex Identity = new(@"[a-z]{2}_(\d+)");

    Assembly program;

    protected override Assembly Load() => program = Load(0);

    Assembly Load(int build) => new AssemblyLoadContext(null).LoadFromAssemblyPath(PathOf(build));

    protected override void Advance(int build)
    {
        Print("round", isRefused[build] ? "refused" : "applied");
        if (isRefused[build]) return;
        Dictionary<int, FieldInfo> statics = PlayedStatics();
        FindScenes(program = Load(build));
        foreach ((int identity, FieldInfo field) in PlayedStatics())
            Store(field, Move(statics[identity].GetValue(null), field.GetValue(null)));
        foreach (var together in Things.GroupBy(thing => (thing.Scene, thing.Born)))
        {
            var variables = new Dictionary<int, object>();
            foreach (Thing thing in together)
                VisitVariables(thing.Value, (identity, value) => variables[identity] = value);
            List<Thing> made = Make(together.Key.Scene, together.Key.Born);
            foreach (Thing thing in together)
            {
                thing.Value = Restore(thing, made.Find(fresh => fresh.Place == thing.Place)?.Value);
                VisitVariables(thing.Value, variables.GetValueOrDefault);
            }
        }
    }

    static int? IdentityOf(string name) => Identity.Match(name) is { Success: true } match ? int.Parse(match.Groups[1].Value) : null;

    Dictionary<int, FieldInfo> PlayedStatics() => program.GetTypes()
        .SelectMany(type => type.GetFields(Declared | BindingFlags.Static))
        .Where(field => IdentityOf(field.Name) is int identity && Played.Contains(identity))
        .ToDictionary(field => IdentityOf(field.Name).Value);

    // Reflection will not store to a readonly static.
    static void Store(FieldInfo field, object value)
    {
        var store = new DynamicMethod("Store", null, [typeof(object)], field.DeclaringType, skipVisibility: true);
        ILGenerator code = store.GetILGenerator();
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Unbox_Any, field.FieldType);
        code.Emit(OpCodes.Stsfld, field);
        code.Emit(OpCodes.Ret);
        store.Invoke(null, [value]);
    }

    static IEnumerable<FieldInfo> FieldsOf(Type type) =>
        type == null ? [] : type.GetFields(Declared | BindingFlags.Instance).Concat(FieldsOf(type.BaseType));

    // No code of the new build stands for a lambda or a stop that is gone, so the report must tell of those.
    object Restore(Thing thing, object fresh)
    {
        if (fresh == null) return new Func<int, string>(_ => thing.Place + ":gone");
        if (fresh is Delegate) return fresh;
        if (fresh is not IEnumerator coroutine) return Move(thing.Value, fresh);
        if (thing.Said == null) return fresh;
        for (int step = 0; step < LongestLap && coroutine.MoveNext(); step++)
            if (((string)coroutine.Current).Split(' ')[0] == thing.Said.Split(' ')[0]) return fresh;
        return Enumerable.Repeat(thing.Said.Split(':')[0] + ":gone", int.MaxValue).GetEnumerator();
    }

    // Replaces each variable that the compiler keeps in a closure or state machine.
    static void VisitVariables(object holder, Func<int, object, object> visit)
    {
        holder = holder is Delegate function ? function.Target : holder is Script script ? script.Task : holder;
        if (holder == null || !(holder is System.Threading.Tasks.Task || holder.GetType().Name.StartsWith('<'))) return;
        foreach (FieldInfo field in FieldsOf(holder.GetType()))
        {
            object value = field.GetValue(holder);
            if (IdentityOf(field.Name) is int identity)
            {
                field.SetValue(holder, visit(identity, value));
            }
            else if (field.Name == "StateMachine" || field.Name.StartsWith("CS$"))
            {
                VisitVariables(value, visit);
                field.SetValue(holder, value);
            }
        }
    }

    // The value as the new build has it. That is `fresh` itself, filled in, wherever it can be.
    object Move(object old, object fresh)
    {
        switch (old)
        {
            case null or string or Array or HashSet<string> or Queue<int> or StringBuilder:
                return old;
            case Enum member:
                return MoveEnum(member);
            case int or long when fresh is int or long:
                return Convert.ChangeType(old, fresh.GetType());
            case ValueType when IdentityOf(old.GetType().Name) == null:
                return old;
        }
        object moved = fresh ?? (old is IEnumerable ? Activator.CreateInstance(old.GetType()) : RuntimeHelpers.GetUninitializedObject(Counterpart(old.GetType())));
        Fill(moved, old);
        return moved;
    }

    void Fill(object target, object old)
    {
        if (target is IDictionary table)
        {
            table.Clear();
            foreach (DictionaryEntry entry in (IDictionary)old)
                table[Move(entry.Key, null)] = entry.Value;
        }
        else if (target is IList list)
        {
            list.Clear();
            foreach (object item in (IList)old)
                list.Add(Move(item, null));
        }
        else
        {
            var sources = FieldsOf(old.GetType()).ToDictionary(field => IdentityOf(field.Name).Value);
            foreach (FieldInfo field in FieldsOf(target.GetType()))
                if (sources.TryGetValue(IdentityOf(field.Name).Value, out FieldInfo source))
                    field.SetValue(target, Move(source.GetValue(old), field.GetValue(target)));
        }
    }

    Type Counterpart(Type old) => program.GetTypes().First(type => !type.IsNested && IdentityOf(type.Name) == IdentityOf(old.Name));

    // The value of a member that is gone stays as it is, unless it would then be another member.
    object MoveEnum(Enum old)
    {
        Type type = Counterpart(old.GetType());
        string name = Array.Find(Enum.GetNames(type), name => IdentityOf(name) == IdentityOf(old.ToString()));
        if (name != null) return Enum.Parse(type, name);
        int number = Convert.ToInt32(old);
        return Enum.ToObject(type, Enum.IsDefined(type, number) ? -1 - number : number);
    }
}
