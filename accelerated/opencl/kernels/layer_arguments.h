// What the host passes to the kernels for rows, elements and block formats. The rules of
// arguments.h hold here too, and floats come in pairs.
#ifndef KARAT_ACCELERATED_OPENCL_KERNELS_LAYER_ARGUMENTS_H_
#define KARAT_ACCELERATED_OPENCL_KERNELS_LAYER_ARGUMENTS_H_

#ifdef __OPENCL_VERSION__
typedef float cl_float;
#else
#include "accelerated/opencl/kernels/arguments.h"
#endif

// The elements of a vector.
#define KARAT_LANES 8

// To the kernels, the codes of 4 bits are two more types: E2M1, and those of q4_0.
enum { KARAT_E2M1 = KARAT_DTYPE_COUNT, KARAT_Q4 };

// The vectors of a row that a work item has in local memory at a time.
#define KARAT_STAGED_VECTORS 8
// The work items that hold the 32 parts of NORM-2.
#define KARAT_SUMMING_ITEMS 4

typedef struct karat_row_arguments {
  cl_long type, rows, width;
  cl_long team_bits;  // A row has 2 to this power of work items.
  cl_long centred, logarithm;
  cl_float epsilon, scale;
} karat_row_arguments;

typedef struct karat_activation_arguments {
  cl_long type, count, function;
} karat_activation_arguments;

typedef struct karat_rope_arguments {
  cl_long type, depth, pairs, interleaved;
  cl_long turning_items;               // Of a head's items. The others copy.
  karat_divisor items, tokens, heads;  // Of a head, of a sequence, and of a token.
} karat_rope_arguments;

typedef struct karat_cast_arguments {
  cl_long from, to, count, saturate;
} karat_cast_arguments;

// The types of the codes and the scales tell the formats apart.
typedef struct karat_block_arguments {
  cl_long numbers, codes, scales;  // Types.
  cl_long vectors, scale_rule;     // Of a block.
} karat_block_arguments;

#endif  // KARAT_ACCELERATED_OPENCL_KERNELS_LAYER_ARGUMENTS_H_
