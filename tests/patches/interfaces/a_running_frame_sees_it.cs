// A frame that made the object, and so knows its class, has not folded the cast.
object crate = new Crate();
int hits = 0;
for (int i = 0; i < 200_000; i++)
{
    if (crate is IBreakable) hits++;
    if (i == 199_989) Test.Patch(args[0]);
}
int count = hits;
Test.Expect("10", count.ToString);

interface IBreakable;

#if V2
sealed class Crate : IBreakable;
#else
sealed class Crate;
#endif
