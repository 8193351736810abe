// A game's scripts, and the two types that its engine would give it. UPDATE stands for the programmer's next edit.
using System;
using System.Numerics;

namespace Game;

[AttributeUsage(AttributeTargets.Field)]
public sealed class InspectAttribute(string label) : Attribute
{
    public readonly string Label = label;
}

public abstract class Script
{
    [Inspect("Enabled")] public bool Enabled = true;

    public abstract string Update();
}

public class Door : Script
{
    [Inspect("Key")] readonly string key = "brass";
    [Inspect("Hinge")] public Vector2 Hinge = new(3, 4);

    public override string Update() => $"the door wants a {key} key";
}

public class Guard : Script
{
    [Inspect("Speed")] public float Speed = 2;
#if UPDATE
    [Inspect("Stamina")] public int Stamina = 30;
#endif
    float position;

#if UPDATE
    public override string Update() => $"the guard runs to {position += 2 * Speed}, with {--Stamina} stamina";
#else
    public override string Update() => $"the guard walks to {position += Speed}";
#endif
}

#if UPDATE
public class Trap : Script
{
    [Inspect("Damage")] public int Damage = 12;

    public override string Update() => $"the trap deals {Damage}";
}
#endif
