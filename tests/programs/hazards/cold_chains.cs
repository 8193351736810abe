// Cold native code tests for an exception only after a run of calls. Nothing after the one that threw may show.
// A static constructor without loops is cold as a whole.
using System;
using System.Runtime.CompilerServices;

class Cell
{
    public int Value;
    public virtual int Read() => Log.Note(Value);
    [MethodImpl(MethodImplOptions.NoInlining)] public int Constant() => Log.Note(7);
}

static class Log
{
    public static string Text = "";

    [MethodImpl(MethodImplOptions.NoInlining)] public static T Note<T>(T value) { Text += $"{value} "; return value; }
    [MethodImpl(MethodImplOptions.NoInlining)] public static T Fail<T>(T value) => value == null ? value : throw new FormatException();
    [MethodImpl(MethodImplOptions.NoInlining)] public static T Hide<T>(T value) => value;

    public static void Show(Exception error, object state)
    {
        Console.WriteLine($"{Text}| {error.GetType().Name} | {state}");
        Text = "";
    }
}

static class Lazy
{
    public static readonly int Value;
    static Lazy() => Value = Log.Note(99);
}

static class Cases
{
    static Cases()
    {
        int kept = 1;
        try { Log.Note(1); kept = Log.Note(2); kept = Log.Fail(3) + 1; Log.Note(4); kept = 5; }
        catch (Exception e) { Log.Show(e, kept); }

        Cell cell = new();
        try { Log.Note(Log.Fail(1) + Log.Note(2)); cell.Value = 3; Log.Note(Lazy.Value); }
        catch (Exception e) { Log.Show(e, cell.Value); }

        try { Log.Note(Log.Hide<Cell>(null).Constant()); Log.Note(new Cell().Read()); }
        catch (Exception e) { Log.Show(e, "a direct call on null"); }

        try { Log.Note(Log.Fail(cell).Read()); Log.Note(Log.Hide<Cell>(null).Read()); }
        catch (Exception e) { Log.Show(e, "the first exception wins"); }

        try { Log.Note(((Cell)Log.Hide<object>("text")).Read()); Log.Note((int)Log.Hide<object>(null)); }
        catch (Exception e) { Log.Show(e, "a cast"); }

        try { Log.Note((Cell)Log.Hide<object>(null) == null); Log.Note(Log.Hide<object>(null) is IDisposable); Log.Note((long)Log.Hide<object>(1)); Log.Note(2); }
        catch (Exception e) { Log.Show(e, "an unboxing"); }

        object[] cells = Log.Hide(new Cell[2]);
        try { cells[0] = Log.Hide<object>(null); cells[1] = Log.Hide<object>("text"); Log.Note(1); }
        catch (Exception e) { Log.Show(e, cells[1] == null); }

        try { Log.Note(Log.Hide(new int[Log.Hide(-1)]).Length); throw new InvalidOperationException(Log.Note("late")); }
        catch (Exception e) { Log.Show(e, "a negative length"); }

        try { throw new InvalidOperationException(Log.Fail("message")); }
        catch (Exception e) { Log.Show(e, Log.Note(Lazy.Value)); }

        (long, long, long) triple = (1, 2, 3);
        try { try { triple = Log.Fail((4L, 5L, 6L)); Log.Note(1); } finally { Log.Note(triple); Log.Note(2); } }
        catch (Exception e) when (Log.Note(triple.Item1) == 1) { Log.Show(e, triple); }
    }

    public static void Run() { }
}

static class Program
{
    static void Main() => Cases.Run();
}
