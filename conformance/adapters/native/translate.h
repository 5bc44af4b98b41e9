// What the adapters share: a planned call in the terms that most libraries use.
#ifndef KARAT_CONFORMANCE_ADAPTERS_NATIVE_TRANSLATE_H_
#define KARAT_CONFORMANCE_ADAPTERS_NATIVE_TRANSLATE_H_

#include "karat/port.h"

// Of a pooling or a convolution. Each pair is height, width.
typedef struct karat_geometry {
  int64_t images, channels, filters;  // A pooling has a filter for each channel.
  int64_t groups;                     // Of a convolution.
  int64_t input[2], output[2];
  int64_t kernel[2], stride[2], dilation[2];
  // No library here has a flag for ceil mode, so `after` includes what the last window overhangs.
  int64_t before[2], after[2];
  bool overhangs;
  bool planar;  // NCHW.
} karat_geometry;

karat_geometry karat_geometry_of(const karat_call *call);

// Whether the kernel, strides, dilations and pads are at most `limit`.
bool karat_geometry_fits(const karat_geometry *geometry, int64_t limit);

// Whether an average's divisor counts padding. It does not where there is none.
bool karat_counts_padding(const karat_call *call);

// Of a matmul. The extents are those after any transposition.
typedef struct karat_matrices {
  int64_t batches, m, n, k;
  int64_t pitch[2];  // Of a's and b's rows as they are stored. It is at least 1, as a BLAS asks.
} karat_matrices;

karat_matrices karat_matrices_of(const karat_call *call);

// The matrix of a (0) or b (1) that one of the output's batches takes.
const void *karat_matrix_at(const karat_call *call, int input, int64_t batch);

// Puts a library before the device's name. NVIDIA writes the version 9.19.1 as 91901.
void karat_name_library(karat_device *device, const char *library, int version);

// Both write the call's note, and return the status.
karat_status karat_decline(karat_call *call, const char *why);
karat_status karat_report(karat_call *call, karat_status status, const char *library,
                          const char *answer);

#endif  // KARAT_CONFORMANCE_ADAPTERS_NATIVE_TRANSLATE_H_
