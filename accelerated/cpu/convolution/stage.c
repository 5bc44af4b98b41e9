// stage_pixels() of convolution.h.
#include "accelerated/cpu/convolution/convolution.h"

#define CHUNK INT64_C(128)  // Pixels of NCHW that are turned together.

static void turn_floats(const convolution *job, const char *from, int64_t count, float *to) {
  const karat_dtype type = job->call->inputs[0].dtype;
  const int64_t channels = job->input.channels, plane = bytes_of(type, area_of(&job->input));
  _Alignas(64) float widened[LANES][CHUNK];
  const char *lines[LANES];
  for (int64_t channel = 0; channel < channels; channel += LANES) {
    const int64_t width = smaller(LANES, channels - channel);
    list_lines(from + channel * plane, plane, width, LANES, lines);
    if (type != KARAT_F32) {
      for (int64_t i = 0; i < width; i++) widen_line(type, lines[i], count, widened[i]);
      list_lines(widened, 4 * CHUNK, width, LANES, lines);
    }
    transpose_words(lines, width, 0, 4 * count, to + channel, channels);
  }
}

static void turn_integers(const convolution *job, const int8_t *from, int64_t count, term *to) {
  const int64_t channels = job->input.channels,
                moved = job->call->params.conv.input_zero_point + image_offset(job);
  for (int64_t channel = 0; channel < channels; channel++, from += area_of(&job->input)) {
    for (int64_t i = 0; i < count; i++) to[i * channels + channel] = (term)(from[i] - moved);
  }
}

// Whether a row lies between two windows, as in a shortcut that has a stride. A run of integers may
// end in a word that reaches into the next row.
static bool is_passed_over(const convolution *job, int64_t row) {
  const karat_conv_params *params = &job->call->params.conv;
  return !job->integers && (row + params->padding[0]) % params->stride[0] >
                               (job->filters.size[0] - 1) * params->dilation[0];
}

void stage_pixels(const void *batch, int64_t first, int64_t end, int thread) {
  (void)thread;
  const image_batch *images = batch;
  const convolution *job = images->job;
  const karat_conv_params *params = &job->call->params.conv;
  const karat_tensor *input = job->call->inputs;
  const int64_t area = area_of(&job->input), channels = job->input.channels,
                width = job->input.size[1];
  const bool planar = params->layout == KARAT_NCHW && channels > 1;
  for (int64_t count; first < end; first += count) {
    count = planar ? smaller(smaller(CHUNK, area - first % area), end - first) : end - first;
    if (planar && is_passed_over(job, first % area / width)) {
      count = smaller(width - first % width, end - first);
      continue;
    }
    if (planar && is_passed_over(job, first % area / width + 1))
      count = smaller(count, width - first % width);
    const void *from =
        (const char *)input->data +
        bytes_of(input->dtype, karat_pixel_place(params->layout, &job->input,
                                                 images->first + first / area, 0, first % area));
    void *to = shared_at(job, job->offsets.images + first * job->pixel_bytes);
    if (planar && job->integers) turn_integers(job, from, count, to);
    if (planar && !job->integers) turn_floats(job, from, count, to);
    if (!planar && job->integers)
      widen_integers(KARAT_I8, from, count * channels, (int)params->input_zero_point, to);
    if (!planar && !job->integers) widen_line(input->dtype, from, count * channels, to);
  }
}
