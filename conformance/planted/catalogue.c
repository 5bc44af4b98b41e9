#include "conformance/planted/catalogue.h"

#include <stddef.h>

const karat_change karat_changes[KARAT_CHANGE_COUNT] = {
    {KARAT_VARIANT, 0, "nothing", NULL, "*", NULL, "The port as it is"},
#define CHANGE(kind, name, class_number, rule, where, report, what) \
  {kind, class_number, #name, rule, where, report, what},
#include "conformance/planted/catalogue/all.inc"
#undef CHANGE
};
