// Renaming a field changes nothing.
using System.Collections.Generic;

var purse = new Purse();
purse.Earn(77);
Test.Patch(args[0]);
Test.Expect("80 in 2 payments", () => purse.Earn(3));

sealed class Purse
{
#if V2
    int gold;
    readonly List<int> payments = new();

    public string Earn(int amount)
    {
        payments.Add(amount);
        return $"{gold += amount} in {payments.Count} payments";
    }
#else
    int coins;
    readonly List<int> history = new();

    public string Earn(int amount)
    {
        history.Add(amount);
        return $"{coins += amount} in {history.Count} payments";
    }
#endif
}
