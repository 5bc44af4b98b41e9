// The typical calls, from which those with a history are made.
#include "conformance/families/winograd/recipe.h"

void karat_list_typical_winograd(karat_sink *sink) {
  for (int variant = 0; variant < 12; variant++) {
    const karat_convolution call = {.op = KARAT_WINOGRAD_INPUT + variant / 3,
                                    .precision = variant % 3,
                                    .images = 1,
                                    .height = 6,
                                    .width = 7,
                                    .channels = 4,
                                    .filters = 5,
                                    .padding = {1, 1, 1, 1}};
    const karat_case stage = karat_winograd_case(&call);
    karat_emit_winograd_case(sink, &stage, "");
  }
}

void karat_list_typical_large_winograd(karat_sink *sink) {
  for (int variant = 0; variant < 12; variant++) {
    const karat_convolution call = {KARAT_WINOGRAD_INPUT + variant / 3,
                                    variant % 3,
                                    1,
                                    10,
                                    14,
                                    16,
                                    24,
                                    .padding = {1, 1, 1, 1},
                                    .large = true};
    const karat_case stage = karat_winograd_case(&call);
    if (call.op != KARAT_WINOGRAD_FILTER) karat_emit_winograd_case(sink, &stage, "");
  }
}

// Padding moves to the other side.
bool karat_shift_winograd(karat_call *call, int axis, int64_t change) {
  if (axis > 1 || (call->op != KARAT_WINOGRAD_INPUT && call->op != KARAT_WINOGRAD_CONV2D))
    return false;
  call->params.winograd.padding[axis] += change;
  call->params.winograd.padding[axis + 2] -= change;
  return true;
}
