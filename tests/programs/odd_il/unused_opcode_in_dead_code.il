// A byte that is no instruction, or a store to no variable, does no harm where control never reaches it.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Console { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly unused_opcode_in_dead_code { }

.method static void Main()
{
  .entrypoint
  br live
  .emitbyte 0x24
  .emitbyte 0xFE .emitbyte 0x20
  stloc.3
live:
  ldstr "ran"
  call void [System.Console]System.Console::WriteLine(string)
  ret
}
