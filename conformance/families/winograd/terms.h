// The products that a direct convolution adds up for each output.
#ifndef KARAT_CONFORMANCE_FAMILIES_WINOGRAD_TERMS_H_
#define KARAT_CONFORMANCE_FAMILIES_WINOGRAD_TERMS_H_

#include "conformance/judge/comparison.h"

#define KARAT_TAPS 9

// A convolution's factors, widened once.
typedef struct karat_terms {
  const karat_call *call;
  int64_t channels;
  float *input, *weights;
} karat_terms;

karat_terms karat_terms_of(const karat_call *call);
void karat_terms_clear(karat_terms *terms);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_terms, karat_terms_clear)

// The taps of one output that lie inside the image. Padding is passed over, so that only a
// non-finite input in reach makes a sum non-finite.
typedef struct karat_patch {
  int count;
  struct {
    int number;                    // 3 * row + column.
    const float *input, *weights;  // Of each channel.
  } taps[KARAT_TAPS];
} karat_patch;

karat_patch karat_patch_at(const karat_terms *terms, int64_t output);

static inline double karat_product(const karat_patch *patch, int tap, int64_t channel) {
  return (double)patch->taps[tap].input[channel] * patch->taps[tap].weights[channel];
}

#endif  // KARAT_CONFORMANCE_FAMILIES_WINOGRAD_TERMS_H_
