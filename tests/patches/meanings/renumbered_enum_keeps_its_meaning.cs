// A live value never comes to mean another member. Refusing the patch is right.
var wolf = new Wolf();
Test.TryPatch(args[0]);
Test.Expect("Flee", () => wolf.Mood);

enum Mood
{
    Idle,
#if V2
    Chase,
#endif
    Flee,
}

sealed class Wolf
{
    public Mood Mood = Mood.Flee;
}
