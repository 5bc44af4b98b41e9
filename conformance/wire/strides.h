// The strides that a placement gives its tensors (GEN-10). Both sides of the wire draw the same.
#ifndef KARAT_CONFORMANCE_WIRE_STRIDES_H_
#define KARAT_CONFORMANCE_WIRE_STRIDES_H_

#include "karat/port.h"

typedef struct karat_strides {
  int64_t of[KARAT_MAX_RANK];
  int64_t span;  // Elements from the first to the last, with the gaps between them.
} karat_strides;

// Inputs are numbered from 0, and outputs from KARAT_MAX_INPUTS. False if the tensor stays dense.
// With one seed, a tensor of other extents has the same kind of strides.
bool karat_draw_strides(uint32_t seed, int number, const karat_tensor *tensor,
                        karat_strides *strides);

// Copies a tensor's elements from row-major order to their places.
void karat_scatter(const karat_tensor *tensor, const karat_strides *strides, const void *dense,
                   void *strided);

// Copies them back, into the tensor's `data`. It leaves `filler` in each place, so that any other
// byte there has been written to a gap.
void karat_gather(const karat_tensor *tensor, const karat_strides *strides, void *strided,
                  uint8_t filler);

#endif  // KARAT_CONFORMANCE_WIRE_STRIDES_H_
