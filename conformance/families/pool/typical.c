// The typical calls, from which those with a history are made.
#include "conformance/families/pool/recipe.h"

void karat_list_typical_pool(karat_sink *sink) {
  for (int variant = 0; variant < 12; variant++) {
    const karat_pooling call = {.op = KARAT_MAX_POOL2D + variant / 6,
                                .dtype = variant % 3,
                                .layout = variant / 3 % 2,
                                .images = 2,
                                .channels = 5,
                                .y = {8, 3, 2, 1, 1, 1},
                                .x = {12, 3, 2, 1, 1, 1}};
    const karat_case pool = karat_pool_case(&call);
    karat_emit_pool_case(sink, &pool);
  }
}

void karat_list_typical_large_pool(karat_sink *sink) {
  for (int variant = 0; variant < 12; variant++) {
    const karat_pooling call = {KARAT_MAX_POOL2D + variant / 6,
                                variant % 3,
                                variant / 3 % 2,
                                1,
                                32,
                                {18, 3, 2, 1, 1, 1},
                                {34, 3, 2, 1, 1, 1},
                                .large = true};
    const karat_case pool = karat_pool_case(&call);
    karat_emit_pool_case(sink, &pool);
  }
}

// Padding moves to the other side.
bool karat_shift_pool(karat_call *call, int axis, int64_t change) {
  if (axis > 1) return false;
  call->params.pool.padding[axis] += change;
  call->params.pool.padding[axis + 2] -= change;
  return true;
}
