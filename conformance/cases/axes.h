// What a person calls the dimensions of an operation's tensors.
#ifndef KARAT_CONFORMANCE_CASES_AXES_H_
#define KARAT_CONFORMANCE_CASES_AXES_H_

#include "karat/ops.h"

#define KARAT_MAX_AXES 4
// These stand for those dimensions, until the axes are fitted to a tensor.
#define KARAT_LAST_DIM (-2)
#define KARAT_BEFORE_LAST_DIM (-3)

typedef struct karat_axis {
  const char *extent, *index;  // Such as "width" and "column".
  int dim;                     // -1 if this call's tensor has no such dimension.
} karat_axis;

// The same names in the same order for every call of an operation.
typedef struct karat_axes {
  int count;
  karat_axis at[KARAT_MAX_AXES];
} karat_axes;

// Images in both layouts; the rows of a matrix; and the first and last dimensions of any tensor.
extern const karat_axes karat_nchw_axes, karat_nhwc_axes, karat_row_axes, karat_any_axes;

// With each `dim` as this tensor has it. NULL is no axes.
karat_axes karat_fit_axes(const karat_axes *axes, const karat_tensor *tensor);

// An element's index along a dimension.
static inline int64_t karat_index_along(const karat_list *shape, int dim, int64_t element) {
  for (int64_t inner = shape->length - 1; inner > dim; inner--) element /= shape->at[inner];
  return element % shape->at[dim];
}

#endif  // KARAT_CONFORMANCE_CASES_AXES_H_
