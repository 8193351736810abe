#define PART_LIST "interpreter/fused/part_0.def"
#define PART_TABLE interp_fused_0
#include "interpreter/fused/fused_part.inc"
