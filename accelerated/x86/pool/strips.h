// A strip is a run of windows of one shape, a fixed distance apart: the channels of a pixel, the
// middle of an output row, or one pixel of several planes.
#ifndef KARAT_ACCELERATED_X86_POOL_STRIPS_H_
#define KARAT_ACCELERATED_X86_POOL_STRIPS_H_

#include "accelerated/x86/pool/geometry.h"

typedef struct strip {
  int64_t count;
  int64_t input_pitch, output_pitch;  // In elements.
  int64_t place_pitch;                // Between the windows' places, for POOL-5.
  // It is repeated so many times, this much further on each time.
  int64_t repeats, input_step, output_step, place_step;
  int64_t first_place;  // From that of the window that is given.
  const char **
      upcoming;  // Input that a later strip will need, and that this one moves on through; or NULL.
} strip;

// `input` and `output` are the numbers of the first image's first element, and of the first output.
void ISA(karat_x86_pool_strips)(const pooling *job, const window *area, const strip *run,
                                int64_t input, int64_t output);

#endif  // KARAT_ACCELERATED_X86_POOL_STRIPS_H_
