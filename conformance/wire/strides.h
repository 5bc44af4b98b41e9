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

// Where an element lies, from its index in row-major order.
static inline int64_t karat_strided_index(const karat_list *shape, const karat_strides *strides,
                                          int64_t index) {
  int64_t place = 0;
  for (int64_t dim = shape->length - 1; dim >= 0; index /= shape->at[dim--])
    place += index % shape->at[dim] * strides->of[dim];
  return place;
}

#endif  // KARAT_CONFORMANCE_WIRE_STRIDES_H_
