#include <math.h>

#include "conformance/families/winograd/family.h"
#include "reference/element.h"

// One output of a direct convolution that starts from the bias, goes through the channels of each
// tap in turn, and rounds to half after each multiply-add.
static float accumulated_in_half(const karat_call *call, int64_t element) {
  const int64_t *in = call->inputs[0].shape.at, *out = call->outputs[0].shape.at;
  const int64_t *padding = call->params.winograd.padding;
  const int64_t filter = element % out[3], pixel = element / out[3];
  float sum = karat_load(&call->inputs[2], filter);
  for (int tap = 0; tap < 9; tap++) {
    const int64_t y = pixel / out[2] % out[1] + tap / 3 - padding[0];
    const int64_t x = pixel % out[2] + tap % 3 - padding[1];
    if (y < 0 || y >= in[1] || x < 0 || x >= in[2]) continue;
    const int64_t source = (pixel / out[2] / out[1] * in[1] + y) * in[2] + x;
    for (int64_t channel = 0; channel < in[3]; channel++) {
      const float value = karat_load(&call->inputs[0], source * in[3] + channel);
      const float weight = karat_load(&call->inputs[1], (filter * 9 + tap) * in[3] + channel);
      sum = karat_round(KARAT_F16, fmaf(value, weight, sum));
    }
  }
  return sum;
}

// Every element must be the model's, since a limit on the RMS error cannot excuse only some.
static bool has_half_accumulator(const karat_failure *failure) {
  const karat_call *call = failure->call;
  if (!karat_is_comparable(failure) || call->op != KARAT_WINOGRAD_CONV2D ||
      call->inputs[0].dtype != KARAT_F16)
    return false;
  const int64_t count = karat_element_count(&call->outputs[0]);
  for (int64_t i = 0; i < count; i++) {
    if (karat_load(&failure->result->outputs[0], i) != accumulated_in_half(call, i)) return false;
  }
  return count > 0;
}

static bool needs_channels(const karat_failure *failure) {
  return failure->call->op == KARAT_WINOGRAD_CONV2D && karat_is_refused(failure) &&
         failure->call->inputs[0].shape.at[3] == 0;
}

const karat_convention karat_winograd_conventions[] = {
    {"half-accumulator", "a direct convolution adds all of its terms to one accumulator in f16",
     .explains = has_half_accumulator},
    {"channels-needed", "an input without channels is an error", .explains = needs_channels},
    {0},
};
