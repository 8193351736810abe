// An object that exists has been through Start already, so it lacks what Start now makes.
using System.Collections.Generic;
using Graft;

var old = new Turret();
old.Start();
Test.Patch(args[0]);
Test.ExpectReported(PatchOutcome.Warning, "Turret.targets");
Test.Expect("False 1 0", old.Update);
old.Start();
Test.Expect("True 2 0", old.Update);

sealed class Turret
{
#if V2
    List<int> targets;
    List<int> cache;
    int shots;

    public void Start() => targets = [];
    public string Update() => $"{targets != null} {++shots} {(cache ??= []).Count}";
#else
    public void Start() { }
    public string Update() => "";
#endif
}
