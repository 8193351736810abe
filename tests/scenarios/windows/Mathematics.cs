// Math is the Universal C Runtime's. MinGW has functions of its own by these names, which round otherwise.
using System;

var random = new Random(1);
Func<double, double>[] doubles = [Math.Cbrt, Math.Log2, Math.Asinh, Math.Acosh, x => Math.Atanh(1 / x), Math.Sin, Math.Exp, x => Math.FusedMultiplyAdd(x, x, -(x * x))];
Func<float, float>[] singles = [MathF.Cbrt, MathF.Log2, MathF.Asinh, MathF.Acosh, MathF.Tanh, x => MathF.FusedMultiplyAdd(x, x, -(x * x)), x => MathF.FusedMultiplyAdd(x, 1 / x, x)];
foreach (var function in doubles) Show(x => BitConverter.DoubleToInt64Bits(function(x)));
foreach (var function in singles) Show(x => BitConverter.SingleToInt32Bits(function((float)x)));

void Show(Func<double, long> bits)
{
    long hash = 0;
    for (int i = 0; i < 1000; i++) hash = hash * 31 + bits(1.5 + random.NextDouble() * 4);
    Console.WriteLine(hash);
}
