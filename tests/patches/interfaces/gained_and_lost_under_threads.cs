// Threads cast and call all the while. None may be left with an answer from before a patch that has returned.
using System.Collections.Generic;
using System.Linq;
using System.Threading;

object crate = new Crate(), chest = new Chest<int>(), crates = new List<Crate>();
int phase = 0, faults = 0; // Odd while a patch is going in. The interface is there in every other even one.
Thread[] threads = [.. Enumerable.Range(0, 3).Select(_ => new Thread(Work))];
foreach (Thread thread in threads) thread.Start();
for (int i = 0; i < 20; i++)
{
    Interlocked.Increment(ref phase);
    Test.Patch(i % 2 == 0 ? args[0] : typeof(Crate).Assembly.Location);
    Interlocked.Increment(ref phase);
    Check();
}
Volatile.Write(ref phase, -1);
foreach (Thread thread in threads) thread.Join();
Test.Expect("0", () => faults);

void Work()
{
    while (Volatile.Read(ref phase) >= 0) Check();
}

void Check()
{
    int before = Volatile.Read(ref phase);
    int count = ((crate as IBreakable)?.Pieces() ?? 0) + ((chest as IBreakable)?.Pieces() ?? 0) + (crates is IEnumerable<IBreakable> ? 4 : 0);
    if (before % 2 == 0 && before == Volatile.Read(ref phase) && count != (before % 4 == 2 ? 7 : 0))
        Interlocked.Increment(ref faults);
}

interface IBreakable { int Pieces(); }

#if V2
class Crate : IBreakable { public int Pieces() => 1; }
class Chest<T> : IBreakable { int IBreakable.Pieces() => 2; }
#else
class Crate;
class Chest<T>;
#endif
