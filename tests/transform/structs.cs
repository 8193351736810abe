record struct Point(float X, float Y);

record struct Segment(Point From, Point To);

struct Particle
{
    public Point Place, Speed;
    public float Age, Size, Spin, Mass;
}

static class Cases
{
    static Point Add(Point a, Point b) => new(a.X + b.X, a.Y + b.Y);

    // The points are split, though the particle is not.
    static void Move(Particle[] all, int i)
    {
        Particle particle = all[i];
        particle.Place = Add(particle.Place, particle.Speed);
        all[i] = particle;
    }
    /*
    Cases::Move(v0 ref, v1 i4)
    var v2 Particle
    b0:
        v2 = loadelement.struct v0, v1 +24 *32 !null !range
        v3 = get.r4 v2
        v4 = get.r4 v2 +4
        v5 = get.r4 v2 +12
        v6 = add v4, v5
        v7 = get.r4 v2 +8
        v8 = add v3, v7
        v2 = set.r4 v8
        v2 = set.r4 v6 +4
        storeelement.struct v0, v1, v2 +24 *32
        return
    */

    static float Width(float left, float right)
    {
        var segment = new Segment(new Point(left, 0), new Point(right, 1));
        for (int i = 0; i < 3; i++)
            segment = new Segment(segment.To, segment.From);
        return segment.To.X - segment.From.X;
    }
    /*
    Cases::Width(v0 r4, v1 r4)
    b0:
        v2 = move 0
        jump -> b1
    b1: weight 7
        v3 = move v0
        v0 = move v1
        v1 = move v3
        v2 = add v2, 1 !nowrap
        branch v2 < 3 -> b1, b2
    b2:
        v4 = sub v1, v0
        return v4
    */
}
