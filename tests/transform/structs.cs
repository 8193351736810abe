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
    */
}
