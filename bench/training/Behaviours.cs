using System;
using System.Collections.Generic;

/// <summary>Agents driven by a behaviour tree of virtual nodes and delegates.</summary>
internal static class Behaviours
{
    private static int Main(string[] args) => Harness.Run("Behaviours", args, 400, Run);

    private enum Status { Success, Failure, Running }

    private sealed class Agent
    {
        public float Energy { get; set; } = 50;
        public int Food { get; set; }
        public int Position { get; set; }
        public bool Alarmed { get; set; }
        public event Action<Agent, int> Moved;

        public Status Walk(int target)
        {
            if (Position == target)
                return Status.Success;
            Position += Math.Sign(target - Position);
            Energy = Math.Max(0, Energy - 0.5f);
            Moved?.Invoke(this, Position);
            return Status.Running;
        }
    }

    private abstract class Node
    {
        public abstract Status Tick(Agent agent);
    }

    private sealed class Test(Func<Agent, bool> holds) : Node
    {
        public override Status Tick(Agent agent) => holds(agent) ? Status.Success : Status.Failure;
    }

    private sealed class Act(Func<Agent, Status> act) : Node
    {
        public override Status Tick(Agent agent) => act(agent);
    }

    private sealed class Sequence(params Node[] children) : Node
    {
        public override Status Tick(Agent agent)
        {
            foreach (Node child in children)
            {
                Status status = child.Tick(agent);
                if (status != Status.Success)
                    return status;
            }
            return Status.Success;
        }
    }

    private sealed class Choice(IList<Node> children) : Node
    {
        public override Status Tick(Agent agent)
        {
            for (int i = 0; i < children.Count; i++)
                if (children[i].Tick(agent) != Status.Failure)
                    return Status.Running;
            return Status.Failure;
        }
    }

    private static long Run(int frames)
    {
        long steps = 0;
        Node brain = new Choice(new List<Node>
        {
            new Sequence(new Test(a => a.Alarmed), new Act(a => a.Walk(0)), new Act(a => Done(a.Alarmed = false))),
            new Sequence(new Test(a => a.Energy < 10 && a.Food > 0), new Act(a => Done(a.Energy += 20 * a.Food--))),
            new Sequence(new Test(a => a.Food < 3), new Act(a => a.Walk(30)), new Act(a => Done(a.Food++))),
            new Act(a => a.Walk(5)),
        });
        var rng = new Rng(5);
        var agents = new List<Agent>();
        for (int i = 0; i < 500; i++)
        {
            var agent = new Agent { Position = rng.Next(40) };
            agent.Moved += (_, position) => steps += position;
            if (i % 4 == 0)
                agent.Moved += (a, position) => a.Alarmed |= position == 17 && a.Food == 3;
            agents.Add(agent);
        }
        for (int frame = 0; frame < frames; frame++)
            foreach (Agent agent in agents)
                steps += (int)brain.Tick(agent);
        return steps;
    }

    private static Status Done<T>(T outcome) => Status.Success;
}
