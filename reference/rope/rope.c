// docs/spec/rope.md.
#include <math.h>

#include "reference/element.h"
#include "reference/kernels.h"
#include "reference/plan.h"

// ROPE-5.
karat_status karat_screen_rope(karat_call *call) {
  const int32_t *positions = call->inputs[3].data;
  const int64_t count = karat_element_count(&call->inputs[3]);
  for (int64_t i = 0; i < count; i++) {
    if (positions[i] < 0 || positions[i] >= call->inputs[1].shape.at[0])
      return karat_refuse(call, KARAT_BAD_ARGUMENT, "the position %" PRId32 " is no row of cos",
                          positions[i]);
  }
  return KARAT_OK;
}

KARAT_WITH_FMA static void turn_head(karat_call *call, int64_t start, int64_t position) {
  const karat_tensor *input = &call->inputs[0];
  karat_tensor *output = &call->outputs[0];
  const int64_t pairs = call->inputs[1].shape.at[1];
  for (int64_t i = 0; i < pairs; i++) {
    const bool interleaved = call->params.rope.interleaved;  // ROPE-2.
    const int64_t first = start + (interleaved ? 2 * i : i),
                  second = first + (interleaved ? 1 : pairs);
    const float x = karat_load(input, first), y = karat_load(input, second);
    const float cosine = karat_load(&call->inputs[1], position * pairs + i),
                sine = karat_load(&call->inputs[2], position * pairs + i);
    karat_store(output, first, fmaf(x, cosine, -(y * sine)));  // ROPE-3.
    karat_store(output, second, fmaf(y, cosine, x * sine));
  }
  for (int64_t i = start + 2 * pairs; i < start + input->shape.at[3]; i++)
    karat_store(output, i, karat_load(input, i));  // ROPE-4.
}

// ROPE-1.
karat_status karat_run_rope(karat_call *call) {
  const int64_t *extents = call->inputs[0].shape.at, tokens = extents[2];
  const int32_t *positions = call->inputs[3].data;
  for (int64_t head = 0; head < extents[0] * extents[1]; head++) {
    for (int64_t token = 0; token < tokens; token++)
      turn_head(call, (head * tokens + token) * extents[3],
                positions[head / extents[1] * tokens + token]);
  }
  return KARAT_OK;
}
