// conv2d and quantized_conv2d. A tile's rows are pixels and its columns are filters, and each row
// points at the channels of its taps, so no matrix of patches is made. Images are first staged as
// NHWC in f32 or in integer terms, unless they are that already.
#ifndef KARAT_ACCELERATED_CPU_CONVOLUTION_CONVOLUTION_H_
#define KARAT_ACCELERATED_CPU_CONVOLUTION_CONVOLUTION_H_

#include "accelerated/cpu/product/pack.h"
#include "accelerated/cpu/product/tile.h"
#include "reference/convolution/geometry.h"

#define STRIPE INT64_C(96)  // The most pixels whose outputs are written together.

typedef struct convolution {
  const karat_call *call;
  karat_images input, filters, output;
  bool integers, depthwise, staged;
  int64_t element_bytes, pixel_bytes;  // Of a staged image.
  int64_t groups, group_filters;       // A depthwise convolution counts as one group.
  // A run of a tile is one tap, or a row of taps where those have few channels and lie together.
  int64_t run_taps, runs, run_words;
  int64_t panel_pitch, group_panels;
  // An item of work is a stripe of pixels by a block of filters. A block is several whole groups,
  // or part of one.
  int64_t block_groups, block_filters, blocks_in_group, blocks;
  int64_t images_together;
  // In bytes. The first line is shared, and the others are in each thread's part.
  struct {
    int64_t panels, addends, multipliers, run_offsets, skips_padding, zeros, images, threads;
    int64_t starts, patches, sums, planes;
  } offsets;
  int64_t thread_bytes, sums_pitch;
  double bytes;  // As threads.h counts work.
  int threads;
} convolution;

// Some of the call's images.
typedef struct image_batch {
  const convolution *job;
  int64_t first, count;
  const char *pixels;  // As staged.
  int64_t stripes;
} image_batch;

#define prepare_filters ISA(karat_cpu_prepare_filters)
#define stage_pixels ISA(karat_cpu_stage_pixels)
#define convolve_stripes ISA(karat_cpu_convolve_stripes)
#define requantize ISA(karat_cpu_requantize)

// Fills the shared part of the scratch, up to the images.
void prepare_filters(const convolution *job);

// These two are karat_cpu_work on an image_batch: for its pixels, and for its blocks by its
// stripes.
void stage_pixels(const void *batch, int64_t first, int64_t end, int thread);
void convolve_stripes(const void *batch, int64_t first, int64_t end, int thread);

// PROD-9, in place, on whole vectors of i32 from this filter on.
void requantize(const convolution *job, int64_t filter, int64_t count, int64_t pixels, float *sums);

static inline void *shared_at(const convolution *job, int64_t offset) {
  return (char *)job->call->scratch.data + offset;
}

// What the terms of the images lack.
static inline int32_t image_offset(const convolution *job) {
  return job->integers ? term_offset(KARAT_I8, (int32_t)job->call->params.conv.input_zero_point)
                       : 0;
}

// A padded tap has the value 0. Only terms of one byte have an offset.
static inline void fill_with_padding(const convolution *job, void *to, int64_t bytes) {
  memset(to, -image_offset(job), (size_t)bytes);
}

static inline int64_t area_of(const karat_images *images) {
  return images->size[0] * images->size[1];
}

#endif  // KARAT_ACCELERATED_CPU_CONVOLUTION_CONVOLUTION_H_
