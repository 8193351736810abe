#define PART_LIST "interpreter/fused/part_3.def"
#define PART_TABLE interp_fused_3
#include "interpreter/fused/fused_part.inc"
