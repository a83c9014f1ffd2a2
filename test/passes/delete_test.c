#include "passes/rows.h"

static const whittle_row casts_rows[] = {
    { "drops a cast", "int a = (int)1;", { "int a = 1;" } },
    { "leaves a compound literal", "int *a = (int[]){ 1 };", { NULL } },
};

WHITTLE_TABLES(WHITTLE_TABLE(casts))
