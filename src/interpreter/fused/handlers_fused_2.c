#define PART_LIST "interpreter/fused/part_2.def"
#define PART_TABLE interp_fused_2
#include "interpreter/fused/fused_part.inc"
