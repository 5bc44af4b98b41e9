// A Winograd case, described by the convolution that it is a part of.
#ifndef KARAT_CONFORMANCE_FAMILIES_WINOGRAD_RECIPE_H_
#define KARAT_CONFORMANCE_FAMILIES_WINOGRAD_RECIPE_H_

#include "conformance/families/winograd/family.h"

// Which part of the data is not zero. A probe leaves so little that nothing can hide in the bound.
typedef enum karat_probe {
  KARAT_DENSE,
  KARAT_ONE_CHANNEL,
  KARAT_ONE_TAP,
  KARAT_ONE_PLACE,
  KARAT_ONLY_BIAS,
  KARAT_FEW_CHANNELS  // Of each filter of a convolution, which has other ones than its neighbours.
} karat_probe;

// A convolution. A case for one of its stages takes what that stage needs of it.
typedef struct karat_convolution {
  karat_op op;
  karat_precision precision;
  int64_t images, height, width;  // Of the output.
  int64_t channels, filters;
  int64_t padding[4];

  karat_pattern pattern;  // Of the first input.
  int exponent;           // Scales it.
  bool positive_weights;
  karat_probe live;
  int64_t which;  // The channel, tap or place.
  // If not KARAT_BELL: the place's last channel holds this, and the rest keeps the pattern.
  karat_pattern mark;
  bool sparse_bias;  // Zero but for its last element.
  bool large;        // The patterns repeat.

  karat_depth depth;
} karat_convolution;

// The recipe of a planned call, with the usual data.
karat_convolution karat_convolution_of(const karat_call *planned);

// The case points at the recipe, which must outlive it.
karat_case karat_winograd_case(const karat_convolution *call);

// `fault` tells a malformed case from the sound one that it was made from.
void karat_emit_winograd_case(karat_sink *sink, const karat_case *stage, const char *fault);

// Both of those, unless the pads leave no image.
void karat_emit_convolution(karat_sink *sink, karat_convolution call);

#endif  // KARAT_CONFORMANCE_FAMILIES_WINOGRAD_RECIPE_H_
