// Whether or not the call moves to the new body, a row never becomes a column.
// tier 0: only
using System.Collections.Generic;

List<(int Row, int Column)> cells = Grid.Walk(args[0]);
Test.Expect("True", () => cells.TrueForAll(cell => cell is (1 or 2, 10 or 20)));

static class Grid
{
    public static List<(int, int)> Walk(string patch)
    {
        var cells = new List<(int, int)>();
#if V2
        foreach (int column in new List<int> { 10, 20 })
        foreach (int row in new List<int> { 1, 2 })
#else
        foreach (int row in new List<int> { 1, 2 })
            foreach (int column in new List<int> { 10, 20 })
#endif
            {
                if (cells.Count == 0) Test.Patch(patch);
                cells.Add((row, column));
            }
        return cells;
    }
}
