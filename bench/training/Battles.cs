using System;
using System.Collections.Generic;

/// <summary>Units with buffs, messages and pooled shots: type tests, boxes, properties and lists.</summary>
internal static class Battles
{
    private static int Main(string[] args) => Harness.Run("Battles", args, 300, Run);

    [Flags]
    private enum Traits { None = 0, Flying = 1, Armoured = 2, Stunned = 4 }

    private interface IMessage { }
    private struct Damage : IMessage { public int Amount; }
    private sealed class Heal : IMessage { public int Amount; }

    private class Buff
    {
        public float Remaining { get; set; }
        public virtual int Apply(int attack) => attack + 2;
    }

    private sealed class Rage : Buff
    {
        public override int Apply(int attack) => base.Apply(attack) * 3 / 2;
    }

    private sealed class Unit
    {
        public readonly List<Buff> Buffs = new List<Buff>();
        public Traits Traits { get; set; }
        public int Health { get; private set; } = 500;
        public int? Target { get; set; }

        public int Attack
        {
            get
            {
                int attack = 10;
                foreach (Buff buff in Buffs)
                    attack = buff.Apply(attack);
                return attack;
            }
        }

        public void Receive(IMessage message)
        {
            switch (message)
            {
                case Damage damage when (Traits & Traits.Armoured) != 0: Health -= damage.Amount / 2; break;
                case Damage damage: Health -= damage.Amount; break;
                case Heal heal: Health = Math.Min(500, Health + heal.Amount); break;
            }
        }

        public void Tick(float seconds)
        {
            for (int i = Buffs.Count - 1; i >= 0; i--)
                if ((Buffs[i].Remaining -= seconds) <= 0)
                    Buffs.RemoveAt(i);
        }
    }

    private sealed class Shot
    {
        public Unit Victim;
        public int Power, Arrival;
    }

    private static readonly Stack<Shot> Spare = new Stack<Shot>();
    private static int clock;

    private static long Run(int frames)
    {
        var rng = new Rng(18);
        var units = new Unit[300];
        for (int i = 0; i < units.Length; i++)
            units[i] = new Unit { Traits = (Traits)rng.Next(8) };
        var flying = new Queue<Shot>();
        long sum = 0;
        for (clock = 0; clock < frames; clock++)
        {
            foreach (Unit unit in units)
            {
                unit.Tick(0.25f);
                if (rng.Next(4) == 0)
                    unit.Buffs.Add(rng.Next(3) == 0 ? new Rage { Remaining = 2 } : new Buff { Remaining = 3 });
                if (unit.Health < 100)
                    unit.Receive(new Heal { Amount = 300 });
                if (unit.Traits.HasFlag(Traits.Stunned))
                    continue;
                unit.Target ??= rng.Next(units.Length);
                Shot shot = Spare.Count > 0 ? Spare.Pop() : new Shot();
                (shot.Victim, shot.Power, shot.Arrival) = (units[unit.Target.Value], unit.Attack, clock + 3);
                flying.Enqueue(shot);
            }
            while (flying.Count > 0 && flying.Peek().Arrival <= clock)
            {
                Shot shot = flying.Dequeue();
                shot.Victim.Receive(new Damage { Amount = shot.Power });
                sum += shot.Victim.Health;
                Spare.Push(shot);
            }
        }
        return sum;
    }
}
