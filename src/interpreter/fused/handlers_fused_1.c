#define PART_LIST "interpreter/fused/part_1.def"
#define PART_TABLE interp_fused_1
#include "interpreter/fused/fused_part.inc"
