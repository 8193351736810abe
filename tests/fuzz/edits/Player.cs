// Plays a program for a round in each of its builds, and prints what it shows, for judge.py. Each round makes
// new things, looks at all that there are, plays with them and looks again. A thing is a delegate, a coroutine,
// or an object that its scene knows how to use.
using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Text;
using System.Threading.Tasks;

// A namespace of the program, with those of these methods that it has.
sealed class Scene(Type type)
{
    public readonly Func<int, object[]> Make = Find<Func<int, object[]>>(type, "Make");
    public readonly Action<object, Action<string, object>> Observe = Find<Action<object, Action<string, object>>>(type, "Observe");
    public readonly Action<object, int> Play = Find<Action<object, int>>(type, "Play");
    public readonly Action<int, Action<string, object>> ObserveStatics = Find<Action<int, Action<string, object>>>(type, "ObserveStatics");
    public readonly Action<int, Action<int>> PlayStatics = Find<Action<int, Action<int>>>(type, "PlayStatics");

    static T Find<T>(Type type, string name) where T : Delegate => type.GetMethod(name)?.CreateDelegate<T>();
}

sealed class Thing(int scene, int born, string place, object value)
{
    public readonly int Scene = scene, Born = born;
    // A delegate's identity, or any other thing's index among those that were made with it.
    public readonly string Place = place;
    public object Value = value;
    // What a coroutine said last.
    public string Said;
}

// Steps through an async method as through an iterator.
sealed class Script(Func<Func<string, Task>, Task> start) : IEnumerator
{
    TaskCompletionSource waiting;

    public Task Task { get; private set; }
    public object Current { get; private set; }

    public bool MoveNext()
    {
        if (Task == null)
            Task = start(Say);
        else
            waiting.SetResult();
        if (Task.IsCompleted) Task.Wait();
        return !Task.IsCompleted;
    }

    Task Say(string text)
    {
        Current = text;
        return (waiting = new()).Task;
    }

    public void Reset() => throw new NotSupportedException();
}

abstract class Player(string folder, string name)
{
    // Often enough for code to be optimized, in the modes that do so at once.
    const int Looks = 3;

    protected readonly List<Thing> Things = [];
    protected readonly HashSet<int> Played = [];
    protected readonly List<Scene> Scenes = [];
    readonly StringBuilder output = new();

    // Goes on to a later build, and prints the line that starts its round.
    protected abstract void Advance(int build);

    protected abstract Assembly Load();

    protected string PathOf(int build) => Path.Combine(folder, build.ToString(), name + ".dll");

    protected void Print(params string[] fields) => output.AppendJoin('\t', fields).Append('\n');

    protected void FindScenes(Assembly program)
    {
        Scenes.Clear();
        while (program.GetType($"Part{Scenes.Count}.Scene") is Type type)
            Scenes.Add(new Scene(type));
    }

    protected List<Thing> Make(int scene, int round)
    {
        var made = new List<Thing>();
        foreach (object value in Scenes[scene].Make?.Invoke(round) ?? [])
        {
            string place = value is Func<int, string> handler ? handler(0).Split(':')[0] : made.Count.ToString();
            made.Add(new Thing(scene, round, place, value is Func<Func<string, Task>, Task> start ? new Script(start) : value));
        }
        return made;
    }

    public void Run()
    {
        FindScenes(Load());
        Print("round", "first");
        for (int round = 0; File.Exists(PathOf(round)); round++)
        {
            if (round > 0) Advance(round);
            for (int scene = 0; scene < Scenes.Count; scene++)
                Guard(() => Things.AddRange(Make(scene, round)));
            Observe(round);
            Play(round);
            for (int look = 1; look < Looks; look++)
                Observe(round, isPrinted: look == Looks - 1);
        }
        Print("end", name);
        Console.Write(output);
    }

    void Observe(int round, bool isPrinted = true)
    {
        Action<string, object> ShowOf(Thing thing) => (identity, value) =>
        {
            if (isPrinted) Show(identity, thing, value);
        };

        foreach (Scene scene in Scenes)
            Guard(() => scene.ObserveStatics?.Invoke(round, ShowOf(null)));
        foreach (Thing thing in Things)
        {
            if (thing.Value is Func<int, string> handler)
                Guard(() => ShowOf(thing)(thing.Place, handler(0)));
            else if (thing.Value is not IEnumerator)
                Guard(() => Scenes[thing.Scene].Observe(thing.Value, ShowOf(thing)));
        }
    }

    void Play(int round)
    {
        foreach (Scene scene in Scenes)
            Guard(() => scene.PlayStatics?.Invoke(round + 1, identity =>
            {
                if (Played.Add(identity)) Print("played", identity.ToString());
            }));
        foreach (Thing thing in Things)
        {
            if (thing.Value is Func<int, string> handler)
                Guard(() => handler(round + 1));
            else if (thing.Value is IEnumerator coroutine)
                Guard(() => Resume(thing, coroutine, round));
            else
                Guard(() => Scenes[thing.Scene].Play(thing.Value, round + 1));
        }
    }

    // Some meet their first patch before they have started.
    void Resume(Thing thing, IEnumerator coroutine, int round)
    {
        for (int steps = thing.Born == round ? (round + 1) % 4 : 5; steps > 0 && coroutine.MoveNext(); steps--)
        {
            thing.Said = (string)coroutine.Current;
            Show(thing.Said.Split(':')[0], thing, thing.Said);
        }
    }

    void Show(string identity, Thing thing, object value) =>
        Print("show", identity, (thing?.Born ?? -1).ToString(), thing?.Place ?? "", Render(value));

    static string Render(object value)
    {
        if (value is Func<int, string> function) return function(1);
        if (value is string or not IEnumerable) return value?.ToString() ?? "null";
        var items = new List<string>();
        foreach (object item in (IEnumerable)value)
            items.Add(Render(item));
        return "[" + string.Join(", ", items) + "]";
    }

    void Guard(Action action)
    {
        try
        {
            action();
        }
        catch (Exception e)
        {
            Print("threw", $"{e.GetType().Name}: {e.Message} {e.InnerException?.Message}".ReplaceLineEndings(" "));
        }
    }
}
