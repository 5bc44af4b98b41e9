// A pooling case, described without regard to its layout.
#ifndef KARAT_CONFORMANCE_FAMILIES_POOL_RECIPE_H_
#define KARAT_CONFORMANCE_FAMILIES_POOL_RECIPE_H_

#include "conformance/families/pool/family.h"

// One axis of a call.
typedef struct karat_pool_axis {
  int64_t extent, kernel, stride, dilation, before, after;
} karat_pool_axis;

typedef struct karat_pooling {
  karat_op op;
  karat_dtype dtype;
  karat_layout layout;
  int64_t images, channels;
  karat_pool_axis y, x;
  bool ceil_mode, count_include_pad;

  karat_pattern pattern;
  // Image n then has `mark` at tap n of every other window, and `pattern` everywhere else.
  bool marked;
  karat_pattern mark;
  bool large;  // The pattern repeats, and any marks are strewn so that some windows have one.

  karat_depth depth;
  bool has_offsets;
  int source_offset, destination_offset;
} karat_pooling;

// The axis with an extent for this many whole windows, and this much left over.
karat_pool_axis karat_fitted(karat_pool_axis axis, int64_t outputs, int64_t spare);

// The recipe of a call, with the usual data.
karat_pooling karat_pooling_of(const karat_call *call);

// The case points at the recipe, which must outlive it.
karat_case karat_pool_case(const karat_pooling *call);
void karat_emit_pool_case(karat_sink *sink, const karat_case *pool);

// Both of those. A maximum drops `count_include_pad`.
void karat_emit_pooling(karat_sink *sink, karat_pooling call);

#endif  // KARAT_CONFORMANCE_FAMILIES_POOL_RECIPE_H_
