// The game's rules. Edit them while it runs: the score, the wall and the balls stay as they are.
// UPDATE stands for such an edit. It changes bodies, and adds a field, a static and an override.
// BROKEN adds a row that has no colour, and so crashes at the first frame.
using System;
using System.Numerics;
using Engine;

public sealed class Rules : Game
{
#if BROKEN
    const int Rows = 8, Columns = 12;
#else
    const int Rows = 7, Columns = 12;
#endif

    protected override void BuildWall()
    {
        for (int row = 0; row < Rows; row++)
            for (int column = 0; column < Columns; column++)
                Bricks.Add(new Brick(row, new Box(new(56 + 48 * column, 70 + 22 * row), new(22, 9))));
    }

#if !UPDATE
    protected override float PaddleWidth => 80;

    protected override Vector3 Paint(Brick brick) => Vector3.Lerp(Colors.Steel, Colors.Ice, brick.Row / (Rows - 1f));

    protected override void OnBreak(Brick brick, Ball ball) => Score += 10;
#else
    static readonly Vector3[] Rainbow =
        [Colors.Rose, Colors.Orange, Colors.Gold, Colors.Green, Colors.Teal, Colors.Blue, Colors.Violet];

    int combo;

    protected override float PaddleWidth => 140;

    protected override Vector3 Paint(Brick brick) => Rainbow[brick.Row];

    protected override void OnBreak(Brick brick, Ball ball)
    {
        Score += 10 * ++combo;
        Burst(brick.Box.Center, Paint(brick), sparks: 40);
        if (Balls.Count < 5)
            Balls.Add(new Ball(ball.Position, ball.Velocity with { X = -ball.Velocity.X }, Paint(brick)));
    }

    protected override void OnPaddle(Ball ball) => combo = Math.Max(0, combo - 1);
#endif
}
