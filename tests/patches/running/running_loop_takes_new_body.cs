// A main loop never returns, so it moves to its edited body at its next round, with its locals.
// tier 0: only
int score = 0;
for (int frame = 0; frame < 4; frame++)
{
#if V2
    score += 100;
#else
    score += 1;
#endif
    if (frame == 1) Test.Patch(args[0]);
}
Report(score);

static void Report(int score) => Test.Expect("202", () => score);
