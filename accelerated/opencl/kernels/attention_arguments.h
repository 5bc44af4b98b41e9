// What the host passes to the kernels for attention, under the rules of arguments.h. A row is one
// head of one token, and tokens are numbered through all the sequences.
#ifndef KARAT_ACCELERATED_OPENCL_KERNELS_ATTENTION_ARGUMENTS_H_
#define KARAT_ACCELERATED_OPENCL_KERNELS_ATTENTION_ARGUMENTS_H_

#ifndef __OPENCL_VERSION__
#include "accelerated/opencl/kernels/layer_arguments.h"
#endif

#define KARAT_BLOCK_KEYS 128  // ATT-5.

// A work group takes a tile of this many rows, which share their keys, and a band of their outputs.
#define KARAT_TILE_ROWS 32
#define KARAT_BAND_COLUMNS 128

// A split's result is ATT-5's m' and l', and then o'.
#define KARAT_SPLIT_HEADER 2

typedef struct karat_attention_arguments {
  cl_long type, cache_type;
  cl_long sequences, depth, value_depth;
  cl_long paged, most_pages;
  cl_long queries;          // Of each sequence, without pages.
  karat_divisor page_size;  // Without pages, Sk.
  karat_divisor heads, key_heads, group;
  karat_divisor bands, vectors;  // Of an output's row. Neither is 0.
  karat_divisor splits;          // 1, or else a work group takes only one block of keys.
  cl_long mask_pitches[4];
  cl_long causal, window;
  cl_float scale, v_scale, softcap, inverse_softcap;
} karat_attention_arguments;

#endif  // KARAT_ACCELERATED_OPENCL_KERNELS_ATTENTION_ARGUMENTS_H_
