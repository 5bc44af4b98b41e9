// conv2d and quantized_conv2d. A tile's rows are pixels and its columns are filters, and each row
// points at the channels of its taps, so no matrix of patches is made. Images are first staged as
// NHWC in f32, or in i16 less their zero point, unless they are that already.
#ifndef KARAT_ACCELERATED_X86_CONVOLUTION_CONVOLUTION_H_
#define KARAT_ACCELERATED_X86_CONVOLUTION_CONVOLUTION_H_

#include "accelerated/x86/product/pack.h"
#include "accelerated/x86/product/tile.h"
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

#define prepare_filters ISA(karat_x86_prepare_filters)
#define stage_pixels ISA(karat_x86_stage_pixels)
#define convolve_stripes ISA(karat_x86_convolve_stripes)
#define requantize ISA(karat_x86_requantize)

// Fills the shared part of the scratch, up to the images.
void prepare_filters(const convolution *job);

// These two are karat_x86_work on an image_batch: for its pixels, and for its blocks by its
// stripes.
void stage_pixels(const void *batch, int64_t first, int64_t end, int thread);
void convolve_stripes(const void *batch, int64_t first, int64_t end, int thread);

// PROD-9, in place, on whole vectors of i32 from this filter on.
void requantize(const convolution *job, int64_t filter, int64_t count, int64_t pixels, float *sums);

static inline void *shared_at(const convolution *job, int64_t offset) {
  return (char *)job->call->scratch.data + offset;
}

static inline int64_t area_of(const karat_images *images) {
  return images->size[0] * images->size[1];
}

#endif  // KARAT_ACCELERATED_X86_CONVOLUTION_CONVOLUTION_H_
