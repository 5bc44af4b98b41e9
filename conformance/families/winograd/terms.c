#include "conformance/families/winograd/terms.h"

#include "reference/element.h"

static float *widened(const karat_tensor *tensor) {
  const int64_t count = karat_element_count(tensor);
  float *values = g_new(float, count + 1);  // Never NULL.
  for (int64_t i = 0; i < count; i++) values[i] = karat_load(tensor, i);
  return values;
}

karat_terms karat_terms_of(const karat_call *call) {
  return (karat_terms){call, call->inputs[0].shape.at[3], widened(&call->inputs[0]),
                       widened(&call->inputs[1])};
}

void karat_terms_clear(karat_terms *terms) {
  g_free(terms->input);
  g_free(terms->weights);
}

karat_patch karat_patch_at(const karat_terms *terms, int64_t output) {
  const karat_call *call = terms->call;
  const int64_t *in = call->inputs[0].shape.at, *out = call->outputs[0].shape.at;
  const int64_t filter = output % out[3], pixel = output / out[3], image = pixel / out[2] / out[1];
  const int64_t top = pixel / out[2] % out[1] - call->params.winograd.padding[0],
                left = pixel % out[2] - call->params.winograd.padding[1];
  karat_patch patch;
  patch.count = 0;
  for (int tap = 0; tap < KARAT_TAPS && in[3] > 0; tap++) {
    const int64_t y = top + tap / 3, x = left + tap % 3;
    if (y < 0 || y >= in[1] || x < 0 || x >= in[2]) continue;
    patch.taps[patch.count].number = tap;
    patch.taps[patch.count].input = terms->input + ((image * in[1] + y) * in[2] + x) * in[3];
    patch.taps[patch.count++].weights = terms->weights + (filter * KARAT_TAPS + tap) * in[3];
  }
  return patch;
}
