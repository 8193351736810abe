// target: netstandard2.0
// Code as Unity's compiler sees it: an older class library, coroutines, and the idioms of its plug-ins.
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.Specialized;
using System.Data;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using System.Xml.Linq;
using System.Xml.Serialization;

class Destroyable
{
    public bool IsDestroyed;
    public static bool operator ==(Destroyable a, Destroyable b) => (a is null || a.IsDestroyed) ? b is null || b.IsDestroyed : ReferenceEquals(a, b);
    public static bool operator !=(Destroyable a, Destroyable b) => !(a == b);
    public static implicit operator bool(Destroyable a) => a != null;
}
struct Fixed64 { public long Raw; public static Fixed64 operator *(Fixed64 a, Fixed64 b) => new Fixed64 { Raw = (long)((decimal)a.Raw * b.Raw / 4294967296m) }; }
struct Key { public float X; public byte Y; public string Name; }
struct Plain { public short A; public long B; }
[StructLayout(LayoutKind.Sequential, Pack = 2, CharSet = CharSet.Ansi)]
struct Packet { public bool Flag; [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 5)] public string Name; [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2)] public float[] Position; public char Letter; public decimal Cost; public DateTime When; }
[DataContract] public class Save { [DataMember] public int Level; [DataMember] public List<string> Items; [DataMember] public DayOfWeek? Day; [OnDeserialized] void Loaded(StreamingContext _) => Level++; }

unsafe struct NativeList<T> : IDisposable where T : unmanaged
{
    T* items;
    public NativeList(int count) => items = (T*)Marshal.AllocHGlobal(count * sizeof(T));
    public ref T this[int index] => ref items[index];
    public void Dispose() => Marshal.FreeHGlobal((IntPtr)items);
}

class Frames : SynchronizationContext
{
    public readonly BlockingCollection<Action> Work = new BlockingCollection<Action>();
    public override void Post(SendOrPostCallback callback, object state) => Work.Add(() => callback(state));
}

struct NextFrame : INotifyCompletion
{
    public NextFrame GetAwaiter() => this;
    public bool IsCompleted => false;
    public void OnCompleted(Action next) => SynchronizationContext.Current.Post(_ => next(), null);
    public void GetResult() { }
}

static class Program
{
    static void Show(Func<object> test, [CallerLineNumber] int line = 0)
    {
        try { Console.WriteLine(line + ": " + test()); }
        catch (Exception error) { Console.WriteLine(line + ": " + error.GetType().Name + " " + error.Message); }
    }

    static IEnumerator Routine(int depth) { try { yield return depth; if (depth > 0) yield return Routine(depth - 1); yield return -depth; } finally { Console.Write("end" + depth + " "); } }

    static string Coroutines()
    {
        var running = new Stack<IEnumerator>(new[] { Routine(3) });
        var seen = new ArrayList();
        while (seen.Count < 5)
            if (!running.Peek().MoveNext()) running.Pop();
            else if (running.Peek().Current is IEnumerator inner) running.Push(inner);
            else seen.Add(running.Peek().Current);
        foreach (IDisposable routine in running) routine.Dispose();
        return string.Join(",", seen.ToArray());
    }

    static string OnMainThread()
    {
        var frames = new Frames();
        string log = "";
        int main = Thread.CurrentThread.ManagedThreadId;
        async void Behaviour() { await new NextFrame(); log += await Task.Run(() => "loaded "); log += Thread.CurrentThread.ManagedThreadId == main; throw new FormatException(); }
        SynchronizationContext.SetSynchronizationContext(frames);
        Behaviour();
        try { while (true) frames.Work.Take()(); }
        catch (FormatException) { return log; }
        finally { SynchronizationContext.SetSynchronizationContext(null); }
    }

    static unsafe string Pointers()
    {
        string text = new string('a', 4), empty = "";
        byte[] none = new byte[0];
        int[] numbers = { 1, 2, 3 };
        using (var list = new NativeList<Plain>(2))
            fixed (char* letters = text, nothing = empty, missing = (string)null)
            fixed (byte* bytes = none)
            {
                letters[1] = 'b';
                list[1].B = letters[4] + *nothing + 5;
                GCHandle handle = GCHandle.Alloc(numbers, GCHandleType.Pinned);
                Marshal.WriteInt32(handle.AddrOfPinnedObject(), 4, 9);
                handle.Free();
                Buffer.BlockCopy(numbers, 4, numbers, 1, 2);
                return $"{text} {missing == null} {bytes == null} {list[1].B} {numbers[0]} {*(int*)Marshal.UnsafeAddrOfPinnedArrayElement(numbers, 2)} {new string(letters, 1, 2)} {(int)(new IntPtr(8) + 4)}";
            }
    }

    static string Marshalled()
    {
        var bytes = new byte[Marshal.SizeOf(typeof(Packet))];
        IntPtr room = Marshal.AllocHGlobal(bytes.Length);
        Marshal.Copy(bytes, 0, room, bytes.Length);
        Marshal.StructureToPtr(new Packet { Flag = true, Name = "longer", Position = new[] { 1f, 2f }, Letter = 'x', Cost = 1.5m, When = new DateTime(2000, 1, 1) }, room, false);
        Marshal.Copy(room, bytes, 0, bytes.Length);
        var back = (Packet)Marshal.PtrToStructure(room, typeof(Packet));
        Marshal.FreeHGlobal(room);
        return $"{BitConverter.ToString(bytes)} {back.Name} {back.Position[1]} {back.Cost} {back.When.Year}";
    }

    static string RoundTrip(XmlObjectSerializer serializer)
    {
        var stream = new MemoryStream();
        serializer.WriteObject(stream, new Save { Level = 1, Items = new List<string> { "axe" }, Day = DayOfWeek.Friday });
        stream.Position = 0;
        return ((Save)serializer.ReadObject(stream)).Level + Encoding.UTF8.GetString(stream.ToArray());
    }

    static void Main()
    {
        Thread.CurrentThread.CurrentCulture = CultureInfo.InvariantCulture;
        Show(Coroutines); Show(OnMainThread); Show(Pointers); Show(Marshalled);
        Show(() => { var d = new Destroyable { IsDestroyed = true }; return $"{d == null} {(object)d == null} {(d ? 1 : 0)} {(d ?? new Destroyable()).IsDestroyed}"; });
        Show(() => (new Fixed64 { Raw = -3L << 31 } * new Fixed64 { Raw = 5L << 33 }).Raw);
        Show(() => $"{new Key { X = -0f }.Equals(new Key())} {new Key { X = float.NaN }.Equals(new Key { X = float.NaN })} {new HashSet<Key> { new Key { Name = "a" }, new Key { Name = new string('a', 1) }, new Key { Y = 1 } }.Count} {new Hashtable { [new Plain { B = 1 }] = 2 }[new Plain { B = 1 }]}");
        Show(() => RoundTrip(new DataContractSerializer(typeof(Save))));
        Show(() => RoundTrip(new DataContractJsonSerializer(typeof(Save))));
        Show(() => { var text = new StringWriter(); var xml = new XmlSerializer(typeof(Save)); xml.Serialize(text, new Save { Level = 4, Items = new List<string> { "a" } }); return XDocument.Parse(text.ToString()).Descendants().Count() + " " + ((Save)xml.Deserialize(new StringReader(text.ToString()))).Level; });
        Show(() => ((Save)FormatterServices.PopulateObjectMembers(FormatterServices.GetUninitializedObject(typeof(Save)), typeof(Save).GetFields().Take(1).ToArray(), new object[] { 3 })).Level);
        Show(() => { var table = new DataTable(); table.Columns.Add("hp", typeof(int)); table.Columns.Add("twice", typeof(double), "hp * 2.5"); table.Rows.Add(2); table.Rows.Add(5); return table.Compute("Sum(twice)", "hp > 1") + " " + table.Select("hp = 5").Length; });
        Show(() => { var bits = new BitArray(70); bits[69] = true; var ints = new int[3]; bits.Not().CopyTo(ints, 0); return $"{ints[2]} {new OrderedDictionary { { "a", 1 } }[0]} {new Random(42).Next()} {new Uri("http://a/b/../c?d=é").AbsoluteUri} {Tuple.Create(1, "a")}"; });
        Show(() => { var list = new List<int> { 1, 2 }; foreach (int n in list) list.Remove(n); return 0; });
        Show(() => { int sum = 0; Parallel.ForEach(Enumerable.Range(0, 100), n => Interlocked.Add(ref sum, n)); float f = 1; Interlocked.CompareExchange(ref f, 2, 1); return $"{sum} {f} {Thread.VolatileRead(ref f)} {Enumerable.Range(0, 100).AsParallel().Sum()}"; });
        Show(() => { new Thread(() => { }).Abort(); return 0; });
        Show(() => AppDomain.CreateDomain("other"));
    }
}
