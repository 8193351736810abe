// The engine's half of the game: motion, collisions and the scene. It ships as native code.
using System;
using System.Collections.Generic;
using System.Numerics;

namespace Engine;

public readonly record struct Box(Vector2 Center, Vector2 Reach)
{
    public Vector2 Nearest(Vector2 point) => Vector2.Clamp(point, Center - Reach, Center + Reach);
}

public sealed record Brick(int Row, Box Box);

public sealed class Ball(Vector2 position, Vector2 velocity, Vector3 color)
{
    public const float Radius = 6;

    public Vector2 Position = position, Velocity = velocity;
    public Vector3 Color = color;

    public bool Touches(Box box) => Vector2.Distance(box.Nearest(Position), Position) < Radius;
}

public abstract class Game
{
    const float Speed = 380, Ceiling = 40;

    record struct Spark(Vector2 Position, Vector2 Velocity, Vector3 Color, float Life);

    readonly List<Spark> sparks = [];
    readonly Random random = new(1);
    float paddleX = Canvas.Width / 2;

    protected List<Brick> Bricks { get; } = [];
    protected List<Ball> Balls { get; } = [];
    protected int Score { get; set; }

    protected abstract float PaddleWidth { get; }
    protected abstract void BuildWall();
    protected abstract Vector3 Paint(Brick brick);
    protected abstract void OnBreak(Brick brick, Ball ball);
    protected virtual void OnPaddle(Ball ball) { }

    Box Paddle => new(new(paddleX, Canvas.Height - 24), new(PaddleWidth / 2, 5));

    public override string ToString() => $"score {Score}, bricks {Bricks.Count}, balls {Balls.Count}";

    /// <summary>Where a player would put the paddle: a little off the lowest ball, to vary the angle.</summary>
    public float Autopilot()
    {
        var lowest = new Vector2(paddleX, 0);
        foreach (Ball ball in Balls)
            if (ball.Velocity.Y > 0 && ball.Position.Y > lowest.Y)
                lowest = ball.Position + new Vector2(Bricks.Count % 5 * 9 - 20, 0);
        return lowest.X;
    }

    public void Step(float seconds, float aim)
    {
        paddleX = Math.Clamp(paddleX + (aim - paddleX) * 0.3f, PaddleWidth / 2, Canvas.Width - PaddleWidth / 2);
        if (Bricks.Count == 0)
            BuildWall();
        if (Balls.Count == 0)
            Balls.Add(new Ball(Paddle.Center - new Vector2(0, 20), Speed * new Vector2(0.6f, -0.8f), Colors.White));
        for (int i = Balls.Count - 1; i >= 0; i--)
            Move(Balls[i], seconds);
        Balls.RemoveAll(ball => ball.Position.Y > Canvas.Height + 40);

        for (int i = 0; i < sparks.Count; i++)
        {
            var (position, velocity, color, life) = sparks[i];
            sparks[i] = new(position + velocity * seconds, velocity + new Vector2(0, 260 * seconds), color, life - seconds);
        }
        sparks.RemoveAll(spark => spark.Life <= 0);
    }

    protected void Burst(Vector2 position, Vector3 color, int sparks)
    {
        for (int i = 0; i < sparks; i++)
        {
            var (sine, cosine) = MathF.SinCos(random.NextSingle() * MathF.Tau);
            Vector2 velocity = new Vector2(cosine, sine) * (30 + 130 * random.NextSingle());
            this.sparks.Add(new(position, velocity, color, 0.4f + 0.6f * random.NextSingle()));
        }
    }

    void Move(Ball ball, float seconds)
    {
        ball.Position += ball.Velocity * seconds;
        if (ball.Position.X < Ball.Radius)
            ball.Velocity.X = MathF.Abs(ball.Velocity.X);
        if (ball.Position.X > Canvas.Width - Ball.Radius)
            ball.Velocity.X = -MathF.Abs(ball.Velocity.X);
        if (ball.Position.Y < Ceiling + Ball.Radius)
            ball.Velocity.Y = MathF.Abs(ball.Velocity.Y);

        if (ball.Velocity.Y > 0 && ball.Touches(Paddle))
        {
            ball.Velocity = Speed * Vector2.Normalize(new((ball.Position.X - paddleX) / Paddle.Reach.X, -1));
            OnPaddle(ball);
        }
        else if (Bricks.Find(brick => ball.Touches(brick.Box)) is Brick brick)
        {
            Vector2 away = Vector2.Abs(ball.Position - brick.Box.Center) - brick.Box.Reach;
            ball.Velocity *= away.X > away.Y ? new Vector2(-1, 1) : new Vector2(1, -1);
            Bricks.Remove(brick);
            OnBreak(brick, ball);
        }
    }

    /// <summary>Fills the host's Width by Height pixels.</summary>
    public unsafe void Draw(uint* pixels)
    {
        var canvas = new Canvas(new Span<uint>(pixels, Canvas.Width * Canvas.Height));
        canvas.Clear(Colors.Night, Colors.Dusk);
        canvas.Fill(new(new(Canvas.Width / 2, Ceiling), new(Canvas.Width / 2, 0.5f)), 0, Colors.Steel);
        canvas.Number(Score, new(36, 12), Colors.White);
        foreach (Brick brick in Bricks)
            canvas.Fill(brick.Box, 4, Paint(brick));
        foreach (Spark spark in sparks)
            canvas.Glow(spark.Position, 5, spark.Color * (0.4f + 2 * spark.Life));
        canvas.Fill(Paddle, 5, Colors.White);
        foreach (Ball ball in Balls)
        {
            for (int i = 0; i < 12; i++)
                canvas.Glow(ball.Position - ball.Velocity * (0.011f * i), 20 - i, ball.Color * (0.3f - 0.02f * i));
            canvas.Fill(new(ball.Position, new(Ball.Radius)), Ball.Radius, Colors.White);
        }
    }
}
