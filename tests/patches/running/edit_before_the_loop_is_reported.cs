// A running call keeps the speed that it started with, so the report must not just say that the edit went in.
// tier 0: only
using Graft;

int position = Game.Walk(args[0]);
Test.ExpectReported(PatchOutcome.Warning, "Game.Walk");
Test.Expect("4", () => position);

static class Game
{
    public static int Walk(string patch)
    {
#if V2
        int speed = 10, position = 0;
#else
        int speed = 1, position = 0;
#endif
        for (int frame = 0; frame < 4; frame++)
        {
            position += speed;
            if (frame == 1) Test.Patch(patch);
        }
        return position;
    }
}
