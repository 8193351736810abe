// Threads load, use and unload a plug-in, and compile expressions, while they collect. Memory must level off.
using System;
using System.Linq;
using System.Linq.Expressions;
using System.Threading;
using static Host;

int rounds = int.Parse(args[1]);
long total = 0;
Play(rounds / 4);
long settled = Environment.WorkingSet;
Play(rounds);
Console.WriteLine(total);
Console.Error.WriteLine((Environment.WorkingSet - settled) / (4 * rounds));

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
