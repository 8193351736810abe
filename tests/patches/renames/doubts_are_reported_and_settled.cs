// What may or may not be a rename is taken for new, and reported. FormerName settles it, also a patch later.
using System;
using Graft;

var player = new Player();
player.Play();
object pet = Player.Adopt();
Test.Patch(args[0]);
Test.ExpectReported(PatchOutcome.Warning, "Player.mana", "Player.score", "Trap");
Test.Expect("0 0 0 60 2 1 Dog", () => $"{player} {pet}");
Test.Patch(args[1]);
Test.ExpectReported(PatchOutcome.Warning);
Test.Expect("10 0 0 60 2 1 Trap", () => $"{player} {pet}");
Test.Patch(args[1]);
Test.Expect("10 0 0 60 2 1 Trap", () => $"{player} {pet}");

#if V2
#if V3
[FormerName("Dog")]
#endif
sealed class Trap
{
    public bool IsArmed;
}

sealed class Player
{
#if V3
    [FormerName("lives")]
#endif
    int mana;
    long score;
    [FormerName(null)]
    float shield;
    [FormerName("Speed")]
    public short Pace { get; set; }
    [FormerName("right")]
    byte left;
    [FormerName("left")]
    byte right;

    public static object Adopt() => new Trap { IsArmed = true };
    public void Play() => (mana, score, shield, Pace, left, right) = (0, 0, 0, 0, 0, 0);
    public override string ToString() => string.Join(" ", mana * 2, score, shield, Pace * 10, left, right);
}
#else
sealed class Dog
{
    public string Name = "Rex";
}

sealed class Player
{
    int lives, score;
    float armour;
    public short Speed { get; set; }
    byte left, right;

    public static object Adopt() => new Dog();
    public void Play() => (lives, score, armour, Speed, left, right) = (5, 9, 8, 6, 1, 2);
    public override string ToString() => $"{lives} {score} {armour} {Speed} {left} {right}";
}
#endif
