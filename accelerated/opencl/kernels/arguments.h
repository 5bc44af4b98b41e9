// What the host passes to the kernels. This file is compiled as C and as OpenCL C, and every member
// is 64 bits wide or an array that fills such words, so both lay it out alike.
#ifndef KARAT_ACCELERATED_OPENCL_KERNELS_ARGUMENTS_H_
#define KARAT_ACCELERATED_OPENCL_KERNELS_ARGUMENTS_H_

#ifdef __OPENCL_VERSION__
typedef uint cl_uint;
typedef long cl_long;
typedef ulong cl_ulong;
#else
#include "accelerated/opencl/opencl.h"
#include "reference/slice/selection.h"
#endif

// The work items of one launch. They are numbered in 64 bits, whatever the device's size_t.
typedef struct karat_items {
  cl_long first, end;
} karat_items;

// GPUs have no instruction for integer division, so the host supplies (2^64 - 1) / value.
typedef struct karat_divisor {
  cl_ulong value, reciprocal;
} karat_divisor;

// One size for every launch, since some drivers compile a kernel again for each. Only a kernel that
// cannot have as many work items gets fewer.
#define KARAT_GROUP_SIZE 64

// The widest access, in bytes.
#define KARAT_PIECE 16

typedef struct karat_fill_arguments {
  cl_long values;  // In the output.
  cl_long length;  // Of the output, in units of a quarter of a group.
  cl_long wide;    // Whether a value has 64 bits.
  cl_long minval;
  karat_divisor range;
} karat_fill_arguments;

// The output is rows of contiguous bytes, and each row takes several work items.
typedef struct karat_slice_arguments {
  cl_long row_bytes, unit_bytes;
  karat_divisor items_per_row;
  // What selects a row, innermost first. Strides are in bytes, and may be negative.
  cl_long rank;
  karat_divisor counts[KARAT_SLICE_MAX_RANK];
  cl_long strides[KARAT_SLICE_MAX_RANK];
} karat_slice_arguments;

// In the order in which SPARSE-3 examines a row.
enum { KARAT_FAULT_BOUNDS, KARAT_FAULT_ORDER, KARAT_FAULT_REPEAT, KARAT_FAULT_KINDS };

// In a buffer, since a large argument that is indexed at run time is copied for each work item.
typedef struct karat_sparse_table {
  cl_uint first_faults[KARAT_FAULT_KINDS + 1];  // Rows, counted from the launch's first.
  cl_long shape[KARAT_MAX_RANK], order[KARAT_MAX_RANK];
} karat_sparse_table;

// The rows that a work item sorts, or takes from a merge. A power of two.
#define KARAT_ROWS_PER_ITEM 8

typedef struct karat_sparse_arguments {
  cl_long entries, rank, value_bytes, dense_bytes;
  karat_divisor columns;  // The rank, or 1 if that is 0.
  cl_long run;            // The length of the sorted runs that are to be merged.
  cl_long has_repeats;
} karat_sparse_arguments;

typedef struct karat_pool_axis {
  cl_long extent, kernel_size, stride, before, after;
  karat_divisor dilation, outputs;
} karat_pool_axis;

// NCHW is NHWC with N * C images of one channel.
typedef struct karat_pool_arguments {
  karat_pool_axis y, x;
  cl_long channels, count_include_pad;
  karat_divisor packs;  // Of four channels.
} karat_pool_arguments;

// Tiles are numbered through the whole batch. The transformed tensor is [any, 36, span, channels],
// and begins with `first_tile`.
typedef struct karat_transform_arguments {
  cl_long height, width, channels;  // Of the image: the input or the output.
  cl_long top, left, first_tile;
  karat_divisor packs, span, across, down;
} karat_transform_arguments;

typedef struct karat_filter_arguments {
  cl_long channels;
  karat_divisor packs;
  cl_long filter_stride, place_stride, channel_stride;  // Of the output.
} karat_filter_arguments;

// The tiles that a work item sums at once, for each of four filters.
#define KARAT_TILES_PER_ITEM 4

typedef struct karat_sum_arguments {
  cl_long tiles, channels, filters;
  karat_divisor packs, blocks;  // Of filters, and of tiles.
} karat_sum_arguments;

#endif  // KARAT_ACCELERATED_OPENCL_KERNELS_ARGUMENTS_H_
