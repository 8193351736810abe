// Calls follow an explicit override to whatever overrides its body.
.assembly extern System.Runtime { }
.assembly extern System.Console { }
.assembly explicit_override_chains { }
#define NEW "call instance void [System.Runtime]System.Object::.ctor() ret"
#define PRINT "call void [System.Console]System.Console::WriteLine(object)"
#define PRESERVE ".custom instance void [System.Runtime]System.Runtime.CompilerServices.PreserveBaseOverridesAttribute::.ctor()"

.class A {
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 NEW }
  .method public virtual newslot instance object One() { ldstr "A.One" ret }
}
.class Kept extends A {
  .method public virtual newslot instance string Two() { PRESERVE .override method instance object A::One() ldstr "Kept.Two" ret }
}
.class KeptHeir extends Kept {
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 NEW }
  .method public virtual newslot instance string Three() { .override method instance object A::One() ldstr "KeptHeir.Three" ret }
}
.class KeptLast extends KeptHeir {
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 NEW }
  .method public virtual newslot instance string Four() { .override method instance object A::One() ldstr "KeptLast.Four" ret }
}
.class Lost extends A {
  .method public virtual newslot instance string Two() { .override method instance object A::One() ldstr "Lost.Two" ret }
}
.class LostHeir extends Lost {
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 NEW }
  .method public virtual newslot instance string Three() { .override method instance object A::One() ldstr "LostHeir.Three" ret }
}
.class sealed Local {
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 NEW }
  .method public virtual newslot instance string One() { ldstr "Local.One" ret }
  .method public virtual newslot instance string Two() { .override Local::One ldstr "Local.Two" ret }
}
.class Renames extends A {
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 NEW }
  .method public virtual instance object One() { ldstr "Renames.One" ret }
  .method public virtual newslot instance object Two() { .override A::One ldstr "Renames.Two" ret }
}

.method static void Main() { .entrypoint
  newobj instance void KeptHeir::.ctor() callvirt instance string Kept::Two() PRINT
  newobj instance void KeptLast::.ctor() callvirt instance string Kept::Two() PRINT
  newobj instance void KeptLast::.ctor() callvirt instance string KeptHeir::Three() PRINT
  newobj instance void LostHeir::.ctor() callvirt instance string Lost::Two() PRINT
  newobj instance void LostHeir::.ctor() callvirt instance object A::One() PRINT
  newobj instance void Local::.ctor() callvirt instance string Local::One() PRINT
  newobj instance void Local::.ctor() call instance string Local::One() PRINT
  newobj instance void Local::.ctor() ldftn instance string Local::One() calli instance string() PRINT
  newobj instance void Renames::.ctor() call instance object Renames::One() PRINT
  newobj instance void Renames::.ctor() call instance object A::One() PRINT
  ret
}
