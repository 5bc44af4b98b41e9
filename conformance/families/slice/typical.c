// The typical calls, from which those with a history are made.
#include "conformance/families/slice/recipe.h"

void karat_list_typical_slice(karat_sink *sink) {
  KARAT_EACH(dtype, KARAT_SIZED_TYPES) {
    const karat_list shape = KARAT_LIST(5, 7, 19), begin = KARAT_LIST(1, 2, 3);
    karat_emit_slice(sink, karat_slice_case(KARAT_SLICE, dtype, shape), begin, KARAT_LIST(2, 3, 13),
                     64);
    karat_emit_strided_slice(sink, karat_slice_case(KARAT_STRIDED_SLICE, dtype, shape), begin,
                             KARAT_LIST(4, 0, 18), KARAT_LIST(1, -2, 2));
  }
}

void karat_list_typical_large_slice(karat_sink *sink) {
  KARAT_EACH(dtype, KARAT_SIZED_TYPES) {
    const karat_list shape = KARAT_LIST(3, 260, 48), begin = KARAT_LIST(0, 1, 8);
    karat_emit_slice(sink, karat_slice_case(KARAT_SLICE, dtype, shape), begin,
                     KARAT_LIST(2, 256, 32), 64);
    if (dtype == KARAT_F16 || dtype == KARAT_F32)
      karat_emit_strided_slice(sink, karat_slice_case(KARAT_STRIDED_SLICE, dtype, shape), begin,
                               KARAT_LIST(2, 257, 40),
                               KARAT_LIST(1, 1, dtype == KARAT_F32 ? 1 : 2));
  }
}

bool karat_shift_slice(karat_call *call, int axis, int64_t change) {
  if (call->op != KARAT_STRIDED_SLICE || axis >= call->params.strided_slice.begin.length)
    return false;
  call->params.strided_slice.begin.at[axis] += change;
  call->params.strided_slice.end.at[axis] += change;
  return true;
}
