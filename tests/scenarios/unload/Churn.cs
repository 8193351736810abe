// Threads load, use and unload a plug-in, and compile expressions, while they collect. Memory must level off.
using System;
using System.Linq;
using System.Linq.Expressions;
using System.Threading;
using static Host;

int rounds = int.Parse(args[1]);
long total = 0;
Play(rounds * 3 / 4);
// Optimizing a large method takes megabytes once, whenever it turns hot. A leak shows in every stretch.
long[] kept = new long[5];
foreach (ref long bytes in kept.AsSpan())
{
    long before = Environment.WorkingSet;
    Play(rounds / 10);
    bytes = (Environment.WorkingSet - before) / (4 * rounds / 10);
}
Console.WriteLine(total);
Console.Error.WriteLine(kept.Order().ElementAt(kept.Length / 2));

void Play(int count)
{
    Thread[] threads = [.. Enumerable.Range(0, 4).Select(_ => new Thread(() =>
    {
        for (int i = 0; i < count; i++)
        {
            With(plugin => Interlocked.Add(ref total, (int)plugin.Call("Exercise", (object value) => value.ToString())));
            ParameterExpression x = Expression.Parameter(typeof(int));
            for (int j = 0; j < 5; j++)
                Interlocked.Add(ref total, Expression.Lambda<Func<int, int>>(Expression.Add(x, Expression.Constant(i)), x).Compile()(j));
            if (i % 25 == 0 && AppDomain.CurrentDomain.GetAssemblies().Any(assembly => assembly.FullName is null))
                throw new InvalidOperationException();
            if (i % 5 == 0)
                GC.Collect();
        }
    }))];
    Array.ForEach(threads, thread => thread.Start());
    Array.ForEach(threads, thread => thread.Join());
}
