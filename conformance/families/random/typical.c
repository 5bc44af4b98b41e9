// The typical calls, from which those with a history are made.
#include "conformance/families/random/recipe.h"

void karat_list_typical_random(karat_sink *sink) {
  for (karat_op op = KARAT_RANDOM_BITS; op <= KARAT_RANDOM_TRUNCATED_NORMAL; op++) {
    for (karat_dtype dtype = KARAT_F32; dtype <= KARAT_U64; dtype++)
      karat_emit_fill(sink, karat_fill_case(op, dtype), KARAT_LIST(38), (karat_fill_state){0},
                      "any");
  }
}

void karat_list_typical_large_random(karat_sink *sink) {
  KARAT_EACH(dtype, KARAT_I32, KARAT_I64)
  karat_emit_fill(sink, karat_fill_case(KARAT_RANDOM_INT, (karat_dtype)dtype), KARAT_LIST(16384),
                  (karat_fill_state){0}, "any");
}
