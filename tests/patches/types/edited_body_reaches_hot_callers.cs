// An object that exists keeps its state and runs the edited body, also from a caller that had inlined the old one.
var sword = new Sword();
for (int i = 0; i < 200_000; i++) Rules.Strike(sword);
Test.Patch(args[0]);
Test.Expect("25 200001", () => $"{Rules.Strike(sword)} {sword.Uses}");

sealed class Sword
{
    public int Uses;
#if V2
    public int Damage() => 25;
#else
    public int Damage() => 10;
#endif
}

static class Rules
{
    public static int Strike(Sword sword)
    {
        sword.Uses++;
        return sword.Damage();
    }
}
