// target: net10.0
// package: MathNet.Numerics 5.0.0
using System.Linq;
using System.Numerics;
using MathNet.Numerics;
using MathNet.Numerics.IntegralTransforms;
using MathNet.Numerics.Interpolation;
using MathNet.Numerics.LinearAlgebra;
using MathNet.Numerics.Statistics;

/// <summary>Factors matrices, transforms signals and fits splines, all in doubles.</summary>
internal static class Solvers
{
    private static int Main(string[] args) => Harness.Run("Solvers", args, 10, Solve);

    private static long Solve(int rounds)
    {
        Control.UseManaged();
        Control.UseSingleThread();
        var rng = new Rng(12);
        long sum = 0;
        for (int i = 0; i < rounds; i++)
        {
            Matrix<double> matrix = Matrix<double>.Build.Dense(32, 32, (_, _) => rng.Next(100) / 50.0 - 1);
            Matrix<double> square = matrix.TransposeThisAndMultiply(matrix);
            double result = matrix.Inverse().Trace() + matrix.QR().R.Trace() + matrix.Svd().L2Norm + square.Evd().Rank;
            Complex[] signal = [.. Enumerable.Range(0, 2048).Select(_ => new Complex(rng.Next(9), 0))];
            Fourier.Forward(signal);
            double[] levels = [.. signal.Select(value => value.Magnitude)];
            var spline = CubicSpline.InterpolateNatural(Generate.LinearRange(1, levels.Length), levels);
            result += Integrate.OnClosedInterval(spline.Interpolate, 5, 9) + levels.Median() + levels.StandardDeviation();
            sum = Checksum.Mix(sum, (long)result);
        }
        return sum;
    }
}
