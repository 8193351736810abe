// Statics with an RVA lie in one block of memory, where they may overlap and code may step between them.
.assembly extern System.Runtime { }
.assembly extern System.Console { }
.assembly rva_fields_overlap { }
#define PRINT "conv.i8 call void [System.Console]System.Console::WriteLine(int64)"
.data first = int32(5)
.data second = int32(6)
.class Other { .field public static int32 low at first }
.class Program {
  .field static int64 both at first
  .field static int32 high at second
  .field static uint8 lowest at first
  .method static void Main() { .entrypoint
    .locals init (int32 i)
    ldsfld int64 Program::both PRINT
  again:
    ldsfld int32 Program::high ldsfld uint8 Program::lowest add stsfld int32 Other::low
    ldsfld int64 Program::both ldc.i8 0x100000000 add stsfld int64 Program::both
    ldloc i ldc.i4.1 add dup stloc i ldc.i4 10 blt again
    ldsfld int32 Other::low PRINT
    ldsfld int32 Program::high PRINT
    ldsflda int32 Other::low ldc.i4.4 add ldc.i4.1 stind.i4
    ldsfld int32 Program::high PRINT
    ret
  }
}
