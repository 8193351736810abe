// The game's rules. The host loads this from bytes and calls Update every frame.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Fireworks;

// What the host lends to its scripts.
static class Engine
{
    [DllImport("__Internal", EntryPoint = "engine_draw")]
    public static extern void Draw(Vector2 position, char glyph);

    [DllImport("__Internal", EntryPoint = "engine_log")]
    public static extern void Log(string message);
}

sealed class Spark(Vector2 position, Vector2 velocity, char glyph)
{
    static readonly Vector2 Gravity = new(0, -9.8f);

    public Vector2 Position { get; private set; } = position;
    public Vector2 Velocity { get; private set; } = velocity;
    public char Glyph => glyph;

    public void Move(float seconds)
    {
        Velocity += Gravity * seconds;
        Position += Velocity * seconds;
    }
}

public sealed class Game
{
    const char Rocket = '|';
    readonly List<Spark> sparks = [];
    float time;

    public Game(float width)
    {
        sparks.Add(new(new(width * 0.3f, 0), new(0, 14), Rocket));
        sparks.Add(new(new(width * 0.7f, 0), new(0, 16), Rocket));
    }

    // Returns how many sparks are in the air.
    public int Update(float seconds)
    {
        time += seconds;
        foreach (Spark rocket in sparks.Where(spark => spark is { Glyph: Rocket, Velocity.Y: <= 0 }).ToList())
            Burst(rocket);
        foreach (Spark spark in sparks)
        {
            spark.Move(seconds);
            Engine.Draw(spark.Position, spark.Glyph);
        }
        sparks.RemoveAll(spark => spark.Position.Y < 0);
        return sparks.Count;
    }

    void Burst(Spark rocket)
    {
        const int Count = 16;
        Engine.Log(FormattableString.Invariant($"a rocket bursts at height {rocket.Position.Y:F1} after {time:F2} s"));
        sparks.Remove(rocket);
        for (int i = 0; i < Count; i++)
        {
            (float sine, float cosine) = MathF.SinCos(MathF.Tau * i / Count);
            sparks.Add(new(rocket.Position, new(cosine * 16, sine * 7 + 2), '*'));
        }
    }
}
