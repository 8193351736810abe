// The runtime goes on without them, but they are reported, once, and reflection shows them until a rollback.
Test.Expect("False False False True 1", Show);
Test.Patch(args[0]);
Test.ExpectReported(Graft.PatchOutcome.WentIn, "Door", "Door.Width", "Door.Open", "Portal");
Test.Expect("True True True False 1", Show);
Test.Patch(args[0]);
Test.Expect("0", () => Test.Report.Entries.Count);
Test.Patch(typeof(Door).Assembly.Location);
Test.Expect("False False False True 1", Show);

static object Show()
{
    System.Reflection.MethodInfo open = typeof(Door).GetMethod("Open");
    return $"{typeof(Door).IsSealed} {typeof(Portal).IsAbstract} {typeof(Door).GetField("Width").IsInitOnly} {open.IsVirtual} {open.Invoke(new Door(), null)}";
}

#if V2
sealed class Door
{
    public static readonly int Width;
    public int Open() => 1;
}

abstract class Portal { public Portal() { } }
#else
class Door
{
    public static int Width;
    public virtual int Open() => 1;
}

class Portal { public Portal() { } }
#endif
