// convolve_stripes() of convolution.h.
#include "accelerated/cpu/convolution/convolution.h"
#include "accelerated/cpu/threads.h"

typedef struct stripe {
  const image_batch *batch;
  char *scratch;          // The thread's.
  int64_t pixel, pixels;  // Of the batch's outputs.
  int64_t group, groups;
  int64_t filter, filters;  // In each of those groups.
} stripe;

typedef struct window {
  const char *image;
  int64_t y, x;  // Of its output.
} window;

// A row of taps that crosses the image's side is copied to `patch`, with its padding.
static const char *find_run(const convolution *job, const char *image, int64_t y, int64_t x,
                            char *patch) {
  const int64_t width = job->input.size[1], size = job->pixel_bytes;
  if (y < 0 || y >= job->input.size[0] || x <= -job->run_taps || x >= width || width == 0)
    return shared_at(job, job->offsets.zeros);
  if (x >= 0 && job->run_taps <= width - x) return image + (y * width + x) * size;
  const int64_t first = greater(x, 0), end = smaller(x + job->run_taps, width);
  fill_with_padding(job, patch, 4 * job->run_words);
  memcpy(patch + (first - x) * size, image + (y * width + first) * size,
         (size_t)((end - first) * size));
  return patch;
}

// Fills one row's entries in a tile's starts, and returns whether its window reaches the padding.
SPECIALISED bool find_runs(const convolution *job, window of, const char **starts, char *patch) {
  const karat_conv_params *params = &job->call->params.conv;
  const int64_t *size = job->input.size, *kernel = job->filters.size, runs = job->runs,
                top = of.y * params->stride[0] - params->padding[0],
                left = of.x * params->stride[1] - params->padding[1];
  if (top >= 0 && left >= 0 && top + (kernel[0] - 1) * params->dilation[0] < size[0] &&
      left + (kernel[1] - 1) * params->dilation[1] < size[1]) {
    const char *first = of.image + (top * size[1] + left) * job->pixel_bytes;
    const uint64_t *offsets = shared_at(job, job->offsets.run_offsets);
    for (int64_t run = 0; run < runs; run++) starts[run * TILE_ROWS] = first + offsets[run];
    return false;
  }
  for (int64_t row = 0; row < kernel[0]; row++) {
    for (int64_t column = 0; column < kernel[1]; column += job->run_taps, starts += TILE_ROWS) {
      *starts = find_run(job, of.image, top + row * params->dilation[0],
                         left + column * params->dilation[1], patch);
      if (*starts == patch) patch += 4 * job->run_words;
    }
  }
  return true;
}

// Marks the runs that are padding in every row.
static void skip_padding(const convolution *job, int64_t rows, const char **starts) {
  const char *zeros = shared_at(job, job->offsets.zeros);
  for (int64_t run = 0; run < job->runs; run++, starts += TILE_ROWS) {
    int64_t row = 0;
    while (row < rows && starts[row] == zeros) row++;
    if (row == rows) starts[0] = NULL;
  }
}

// A group's sums may run over into the next one's place, which is written later.
static void sum_stripe(const stripe *part, float *sums, int64_t pitch) {
  const convolution job = *part->batch->job;
  const int64_t area = area_of(&job.output), image_bytes = area_of(&job.input) * job.pixel_bytes;
  window each = {part->batch->pixels + part->pixel / area * image_bytes,
                 part->pixel % area / job.output.size[1], part->pixel % job.output.size[1]};
  const char **starts = (const char **)(part->scratch + job.offsets.starts);
  const tile_kind kinds[2][2] = {{TILE_FLOATS, TILE_INTEGERS},
                                 {TILE_DEPTHWISE_FLOATS, TILE_DEPTHWISE_INTEGERS}};
  tile work = {kinds[job.depthwise][job.integers],
               .columns = part->filters,
               .runs = job.runs,
               .depth = job.run_words,
               .starts = starts,
               .step = 4,
               .panel_pitch = job.panel_pitch,
               .pitch = pitch};
  const float *panels = shared_at(&job, job.offsets.panels),
              *addends = shared_at(&job, job.offsets.addends);
  for (int64_t at = 0; at < part->pixels; at += work.rows) {
    work.rows = next_tile_rows(part->pixels - at);
    bool at_edge = *(const bool *)shared_at(&job, job.offsets.skips_padding);
    for (int64_t i = 0; job.runs && i < work.rows; i++) {
      at_edge &= find_runs(&job, each, starts + i,
                           part->scratch + job.offsets.patches +
                               (job.run_taps > 1) * i * 4 * job.runs * job.run_words);
      if (++each.x == job.output.size[1]) each.x = 0, each.y++;
      if (each.y == job.output.size[0]) each.y = 0, each.image += image_bytes;
    }
    if (at_edge) skip_padding(&job, work.rows, starts);
    for (int64_t i = 0; i < part->groups; i++) {
      const int64_t group = part->group + i;
      work.offset = job.depthwise ? part->filter : group * job.filters.channels * job.element_bytes;
      work.panels = panels + (group * job.group_panels + part->filter / PANEL) * job.panel_pitch;
      work.addends = addends + group * job.group_filters + part->filter;
      work.sums = sums + at * pitch + i * part->filters;
      multiply_tile(&work);
    }
  }
}

static char *output_at(const stripe *part, int64_t pixel, int64_t filter) {
  const convolution *job = part->batch->job;
  const karat_tensor *output = job->call->outputs;
  const int64_t area = area_of(&job->output);
  return (char *)output->data +
         bytes_of(output->dtype,
                  karat_pixel_place(job->call->params.conv.layout, &job->output,
                                    part->batch->first + pixel / area, filter, pixel % area));
}

// Pixels of one image. Those of f32 go straight to the output.
static void write_planes(const stripe *part, const float *sums, int64_t pixels, int64_t filters,
                         char *to) {
  const convolution *job = part->batch->job;
  const karat_dtype type = job->call->outputs[0].dtype;
  const int64_t area = area_of(&job->output);
  float *planes = (float *)(part->scratch + job->offsets.planes);
  const char *lines[LANES];
  for (int64_t filter = 0, count; filter < filters; filter += count) {
    count = smaller(type == KARAT_F32 ? 4 * PANEL : PANEL, filters - filter);
    for (int64_t at = 0; at < pixels; at += LANES) {
      const int64_t first = pixels < LANES ? 0 : smaller(at, pixels - LANES);
      list_lines(sums + first * job->sums_pitch + filter, 4 * job->sums_pitch, pixels - first,
                 LANES, lines);
      if (type == KARAT_F32) {
        transpose_words(lines, pixels - first, 0, 4 * count, (float *)to + filter * area + first,
                        area);
      } else {
        transpose_words(lines, LANES, 0, 4 * round_up(count, 4), planes + first, STRIPE);
      }
    }
    for (int64_t i = 0; type != KARAT_F32 && i < count; i++)
      narrow_line(type, planes + i * STRIPE, pixels, to + bytes_of(type, (filter + i) * area));
  }
}

static void convolve_stripe(const stripe *part) {
  const convolution *job = part->batch->job;
  const karat_dtype type = job->call->outputs[0].dtype;
  const int64_t filter = part->group * job->group_filters + part->filter,
                filters = part->groups * part->filters, area = area_of(&job->output);
  const bool planar = job->call->params.conv.layout == KARAT_NCHW;
  char *to = output_at(part, part->pixel, filter);
  if (!planar && type == KARAT_F32 && part->filters % LANES == 0) {
    sum_stripe(part, (float *)to, job->filters.count);
    return;
  }
  float *sums = (float *)(part->scratch + job->offsets.sums);
  // The last group may end before the last vector does.
  for (int64_t at = 0; part->groups > 1 && at < part->pixels; at++)
    store(sums + at * job->sums_pitch + filters, splat(0));
  sum_stripe(part, sums, job->sums_pitch);
  if (job->integers) requantize(job, filter, filters, part->pixels, sums);
  for (int64_t at = 0; !planar && at < part->pixels; at++)
    narrow_line(type, sums + at * job->sums_pitch, filters,
                to + bytes_of(type, at * job->filters.count));
  for (int64_t at = 0, count; planar && at < part->pixels; at += count) {
    count = smaller(part->pixels - at, area - (part->pixel + at) % area);
    write_planes(part, sums + at * job->sums_pitch, count, filters,
                 output_at(part, part->pixel + at, filter));
  }
}

void convolve_stripes(const void *batch, int64_t first, int64_t end, int thread) {
  const image_batch *images = batch;
  const convolution *job = images->job;
  const int64_t pixels = images->count * area_of(&job->output);
  for (int64_t item = first; item < end; item++) {
    const int64_t block = item / images->stripes, number = item % images->stripes;
    stripe part = {images, shared_at(job, job->offsets.threads + thread * job->thread_bytes),
                   .pixel = start_of_run(number, images->stripes, pixels),
                   .group = block / job->blocks_in_group * job->block_groups,
                   .filter = block % job->blocks_in_group * job->block_filters};
    part.pixels = start_of_run(number + 1, images->stripes, pixels) - part.pixel;
    part.groups = smaller(job->block_groups, job->groups - part.group);
    part.filters = smaller(job->block_filters, job->group_filters - part.filter);
    convolve_stripe(&part);
  }
}
