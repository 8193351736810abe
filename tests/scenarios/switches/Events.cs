// An EventSource, and a listener in the same process.
using System;
using System.Diagnostics.Tracing;

using var source = new Combat();
using var listener = new Printer();
listener.EnableEvents(source, EventLevel.Verbose);
source.Hit(12, "troll");
Console.WriteLine(source.ConstructionException is null);

class Combat : EventSource
{
    public void Hit(int damage, string target) => WriteEvent(1, damage, target);
}

class Printer : EventListener
{
    protected override void OnEventWritten(EventWrittenEventArgs written) => Console.WriteLine($"{written.EventName} {string.Join(" ", written.Payload!)}");
}
