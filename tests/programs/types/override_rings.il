// Explicit overrides that take each other's slots in a ring all come to one method.
.assembly extern System.Runtime { }
.assembly extern System.Console { }
.assembly override_rings { }
#define CONSTRUCTOR ".method public specialname rtspecialname instance void .ctor() { ret }"
#define PRINT "call void [System.Console]System.Console::WriteLine(string)"

.class Base {
  .method public virtual newslot instance string A() { ldstr "Base.A" ret }
  .method public virtual newslot instance string B() { ldstr "Base.B" ret }
  .method public virtual newslot instance string C() { ldstr "Base.C" ret }
  .method public virtual newslot instance string D() { ldstr "Base.D" ret }
  .method public virtual newslot instance string E() { ldstr "Base.E" ret }
}
.class Pair extends Base {
  CONSTRUCTOR
  .method public virtual instance string A() { .override Base::B ldstr "Pair.A" ret }
  .method public virtual instance string B() { .override Base::A ldstr "Pair.B" ret }
}
.class Forward extends Base {
  CONSTRUCTOR
  .method public virtual instance string A() { .override Base::B ldstr "Forward.A" ret }
  .method public virtual instance string B() { .override Base::C ldstr "Forward.B" ret }
  .method public virtual instance string C() { .override Base::A ldstr "Forward.C" ret }
}
.class Backward extends Base {
  CONSTRUCTOR
  .method public virtual instance string A() { .override Base::C ldstr "Backward.A" ret }
  .method public virtual instance string B() { .override Base::A ldstr "Backward.B" ret }
  .method public virtual instance string C() { .override Base::B ldstr "Backward.C" ret }
}
.class Five extends Base {
  CONSTRUCTOR
  .method public virtual instance string A() { .override Base::D ldstr "Five.A" ret }
  .method public virtual instance string B() { .override Base::E ldstr "Five.B" ret }
  .method public virtual instance string C() { .override Base::B ldstr "Five.C" ret }
  .method public virtual instance string D() { .override Base::C ldstr "Five.D" ret }
  .method public virtual instance string E() { .override Base::A ldstr "Five.E" ret }
}
.class TwoRings extends Base {
  CONSTRUCTOR
  .method public virtual instance string A() { .override Base::C ldstr "TwoRings.A" ret }
  .method public virtual instance string B() { .override Base::E ldstr "TwoRings.B" ret }
  .method public virtual instance string C() { .override Base::A ldstr "TwoRings.C" ret }
  .method public virtual instance string D() { .override Base::D ldstr "TwoRings.D" ret }
  .method public virtual instance string E() { .override Base::B ldstr "TwoRings.E" ret }
}

.method static void Show(class Base target) {
  ldarg.0 callvirt instance string Base::A() PRINT
  ldarg.0 callvirt instance string Base::B() PRINT
  ldarg.0 callvirt instance string Base::C() PRINT
  ldarg.0 callvirt instance string Base::D() PRINT
  ldarg.0 callvirt instance string Base::E() PRINT
  ret
}

.method static void Main() { .entrypoint
  newobj instance void Pair::.ctor() call void Show(class Base)
  newobj instance void Forward::.ctor() call void Show(class Base)
  newobj instance void Backward::.ctor() call void Show(class Base)
  newobj instance void Five::.ctor() call void Show(class Base)
  newobj instance void TwoRings::.ctor() call void Show(class Base)
  ret
}
