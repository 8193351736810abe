using System;
using System.Runtime.CompilerServices;

namespace Graft;

/// <summary>The collector's controls for a game loop. <see cref="GC"/> has the rest.</summary>
public static class Collector
{
    /// <summary>
    /// Gives the collector up to so much time, so that it takes less from the next frame. Call it once between frames.
    /// </summary>
    /// <returns>Whether it has more to do.</returns>
    public static bool Step(TimeSpan time)
    {
        if (time < TimeSpan.Zero) time = TimeSpan.Zero;
        return StepFor((uint)Math.Min(time.Ticks / TicksPerMicrosecond, uint.MaxValue)) != 0;
    }

    /// <summary>What the collector took from the program's threads between the last two calls of <see cref="Step"/>.</summary>
    public static TimeSpan LastFrameTime => TimeSpan.FromTicks(FrameNanoseconds() * TicksPerMicrosecond / 1000);

    /// <summary>Lets old objects grow by so many percent between major collections. The default is 50.</summary>
    public static void SetHeadroom(int percent) => UseHeadroom(NotNegative(percent, nameof(percent)));

    /// <summary>Sets how many threads of its own the collector may use. With none, it works in allocations and steps.</summary>
    public static void SetThreadCount(int count) => UseThreads(NotNegative(count, nameof(count)));

    const long TicksPerMicrosecond = TimeSpan.TicksPerMillisecond / 1000;

    static uint NotNegative(int value, string name) => value >= 0 ? (uint)value : throw new ArgumentOutOfRangeException(name);

    [MethodImpl(MethodImplOptions.InternalCall)]
    static extern int StepFor(uint microseconds);

    [MethodImpl(MethodImplOptions.InternalCall)]
    static extern long FrameNanoseconds();

    [MethodImpl(MethodImplOptions.InternalCall)]
    static extern void UseHeadroom(uint percent);

    [MethodImpl(MethodImplOptions.InternalCall)]
    static extern void UseThreads(uint count);
}
