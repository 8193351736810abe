// Each build is compiled against that build of the engine.
using System.Collections.Generic;
#if V3
using Foe = Core.Actor;
#elif V2
using Foe = Engine.Entity;
#else
using Foe = Engine.Unit;
#endif

public class Arena
{
    Foe boss;
    readonly List<Foe> foes = [];

#if V3
    public void Fill() => foes.Add(boss = Foe.Spawn(100));
    public string Fight() => $"{boss.GetType()} {foes[0].Wound(boss)} {boss.Life}";
#elif V2
    public void Fill() => foes.Add(boss = Foe.Create(100));
    public string Fight() => $"{boss.GetType()} {foes[0].Strike(boss)} {boss.Health}";
#else
    public void Fill() => foes.Add(boss = Foe.Make(100));
    public string Fight() => $"{boss.GetType()} {foes[0].Hit(boss)} {boss.Hp}";
#endif
}
