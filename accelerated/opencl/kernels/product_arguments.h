// What the host passes to the kernels for products, under the rules of arguments.h. A convolution
// is a product too: a batch is a group, a row is an output pixel, and a column is a filter.
#ifndef KARAT_ACCELERATED_OPENCL_KERNELS_PRODUCT_ARGUMENTS_H_
#define KARAT_ACCELERATED_OPENCL_KERNELS_PRODUCT_ARGUMENTS_H_

#ifndef __OPENCL_VERSION__
#include "accelerated/opencl/kernels/layer_arguments.h"
#endif

// PROD-6. Coordinates are unsigned, so that those before the image are too large too.
typedef struct karat_window_axis {
  cl_ulong extent, stride, dilation, before, pitch;
  karat_divisor outputs, taps;
} karat_window_axis;

// The rows of `a`, or the columns of `b`, are its lines. Pitches count elements.
typedef struct karat_factor {
  cl_long type, lines, line_pitch, term_pitch;
  // Whether a line is a window. The two pitches are then those of the images and the channels.
  cl_long windows;
  karat_window_axis down, across;
  // For bytes: the bits less `offset` are an i8, and that less the zero point is the element.
  cl_uint offset, zero_point;
} karat_factor;

#define KARAT_BATCH_AXES 3

typedef struct karat_batch_axis {
  karat_divisor extent;
  cl_long a_pitch, b_pitch;
} karat_batch_axis;

// Where an output lies, and what PROD-4 or PROD-9 does to its sum.
typedef struct karat_epilogue {
  cl_long type, bias_type;
  cl_long batch_pitch, image_pitch, row_pitch, column_pitch;
  karat_divisor area;                           // The rows of an image.
  cl_long channels_per_batch;                   // 0 if all batches have the same scales and bias.
  cl_long row_scale_pitch, column_scale_pitch;  // 0 for one scale.
  cl_long rounding, zero_point;
} karat_epilogue;

// A work item's share of a direct convolution is a run of eight pixels in one row, for one filter
// or for eight. Its number counts through these in turn, with the image's rows between the last
// two.
typedef struct karat_direct_order {
  karat_divisor inner_filters, runs, outer_filters;
} karat_direct_order;

typedef struct karat_product_arguments {
  karat_factor a, b;
  cl_long depth;
  cl_long bytes;                      // Whether both factors are integers, which are packed as i8.
  cl_long block_length, scales_type;  // Of a block format (PROD-5), or else 0.
  karat_divisor channels, filters;    // Of a group.
  karat_batch_axis batches[KARAT_BATCH_AXES];  // Innermost first.
  karat_divisor row_tiles, column_tiles;
  karat_direct_order direct;
  karat_epilogue out;
} karat_product_arguments;

#endif  // KARAT_ACCELERATED_OPENCL_KERNELS_PRODUCT_ARGUMENTS_H_
