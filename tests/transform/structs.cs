record struct Point(float X, float Y);

record struct Segment(Point From, Point To);

static class Cases
{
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
        branch v2 >= 3 -> b2, b1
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
