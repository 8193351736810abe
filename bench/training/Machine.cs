/// <summary>A stack machine with a switch, and the same formula as a tree of objects.</summary>
internal static class Machine
{
    private static int Main(string[] args) => Harness.Run("Machine", args, 150, Run);

    private enum Op : byte { Push, Load, Store, Add, Multiply, Modulo, Less, JumpIf, Duplicate, Halt }

    private sealed class Processor
    {
        private readonly int[] stack = new int[32], variables = new int[4];
        private int top;

        private void Push(int value) => stack[top++] = value;
        private int Pop() => stack[--top];

        public int Execute(byte[] code)
        {
            variables[0] = 0;
            for (int at = 0; ;)
            {
                switch ((Op)code[at++])
                {
                    case Op.Push: Push(code[at++]); break;
                    case Op.Load: Push(variables[code[at++]]); break;
                    case Op.Store: variables[code[at++]] = Pop(); break;
                    case Op.Add: Push(Pop() + Pop()); break;
                    case Op.Multiply: top--; stack[top - 1] *= stack[top]; break;
                    case Op.Modulo: top--; stack[top - 1] %= stack[top]; break;
                    case Op.Less: Push(Pop() > Pop() ? 1 : 0); break;
                    case Op.JumpIf: at = Pop() != 0 ? code[at] : at + 1; break;
                    case Op.Duplicate: Push(stack[top - 1]); break;
                    default: return variables[1];
                }
            }
        }
    }

    private interface IFormula { long Value(long[] variables); }
    private sealed class Number(long value) : IFormula { public long Value(long[] variables) => value; }
    private sealed class Name(int index) : IFormula { public long Value(long[] variables) => variables[index]; }
    private sealed class Sum(IFormula a, IFormula b) : IFormula { public long Value(long[] v) => a.Value(v) + b.Value(v); }
    private sealed class Product(IFormula a, IFormula b) : IFormula { public long Value(long[] v) => a.Value(v) * b.Value(v) & 0xFFFFF; }

    private static IFormula Grow(Rng rng, int depth)
    {
        if (depth == 0)
            return rng.Next(2) == 0 ? new Number(rng.Next(9)) : new Name(rng.Next(2));
        IFormula a = Grow(rng, depth - 1), b = Grow(rng, depth - 1);
        return rng.Next(2) == 0 ? new Sum(a, b) : new Product(a, b);
    }

    private static long Run(int rounds)
    {
        byte[] code = [1, 1, 0, 31, 4, 1, 0, 3, 0, 251, 5, 2, 1, 1, 0, 0, 1, 3, 8, 2, 0, 0, 250, 6, 7, 0, 9];
        var processor = new Processor();
        IFormula formula = Grow(new Rng(8), 9);
        long sum = 0;
        for (int round = 0; round < rounds * 4; round++)
            sum = Checksum.Mix(sum, processor.Execute(code) + formula.Value([round, sum & 255]));
        return sum;
    }
}
