// prepare_filters() of convolution.h. The panels are [group][panel][run][word][PANEL].
#include "accelerated/cpu/convolution/convolution.h"
#include "accelerated/cpu/kernels.h"
#include "reference/plan.h"

#define CHUNK 64  // Elements of each filter of NCHW.

static void pack_run_by_run(const convolution *job, const char *const *lines, float *panel) {
  const int64_t terms = job->run_taps * job->filters.channels;
  _Alignas(64) float chunk[(CHUNK + MOST_PER_WORD) * PANEL];
  const karat_dtype type = job->integers ? TERMS : job->call->inputs[1].dtype;
  for (int64_t run = 0; run < job->runs; run++) {
    for (int64_t at = 0; at < terms; at += CHUNK) {
      const int64_t count = smaller(CHUNK, terms - at),
                    length =
                        (job->integers ? karat_divide_up(count, TERMS_PER_WORD) : count) * PANEL;
      pack_lines(type, lines, PANEL, run * terms + at, count, chunk, PANEL);
      memcpy(panel, chunk, 4 * (size_t)length);
      panel += length;
    }
  }
}

// In NCHW a filter has each channel's taps together, and PROD-7 takes each tap's channels together.
static void pack_planes(const convolution *job, const char *const *lines, float *panel) {
  const int64_t taps = area_of(&job->filters), channels = job->filters.channels;
  _Alignas(64) float chunk[(CHUNK + MOST_PER_WORD) * PANEL];
  if (job->integers) memset(panel, 0, 4 * (size_t)job->panel_pitch);
  const int bits = 8 * sizeof(term);
  int64_t channel = 0, run = 0, tap = 0;  // The last is in its run.
  for (int64_t at = 0; at < channels * taps; at++) {
    if (at % CHUNK == 0)
      pack_lines(job->call->inputs[1].dtype, lines, PANEL, at, smaller(CHUNK, channels * taps - at),
                 chunk, PANEL);
    const int64_t place = tap * channels + channel;
    float *to =
        panel + (run * job->run_words + (job->integers ? place / TERMS_PER_WORD : place)) * PANEL;
    UNROLLED for (int64_t i = 0; i < PANEL; i += LANES) {
      const floats weights = load(chunk + at % CHUNK * PANEL + i);
      const words part = (nearest_whole(weights) & ((1u << bits) - 1))
                         << place % TERMS_PER_WORD * bits;
      store(to + i, job->integers ? (floats)((words)load(to + i) | part) : weights);
    }
    if (++tap == job->run_taps) tap = 0, run++;
    if (run == job->runs) run = 0, channel++;
  }
}

static void pack_panels(const void *shared, int64_t first, int64_t end, int thread) {
  (void)thread;
  const convolution *job = shared;
  const karat_tensor *weights = &job->call->inputs[1];
  const int64_t pitch = (int64_t)karat_byte_count(weights) / job->filters.count;
  const char *lines[PANEL];
  for (int64_t item = first; item < end; item++) {
    const int64_t group = item / job->group_panels, filter = item % job->group_panels * PANEL;
    list_lines((const char *)weights->data + (group * job->group_filters + filter) * pitch, pitch,
               job->group_filters - filter, PANEL, lines);
    float *panel = (float *)shared_at(job, job->offsets.panels) + item * job->panel_pitch;
    (job->call->params.conv.layout == KARAT_NHWC ? pack_run_by_run : pack_planes)(job, lines,
                                                                                  panel);
  }
}

// From a window's first tap to each run. They may wrap, but only if no window lies in the image.
static void find_run_offsets(const convolution *job) {
  const int64_t *dilation = job->call->params.conv.dilation, width = job->filters.size[1];
  uint64_t *offsets = shared_at(job, job->offsets.run_offsets);
  for (int64_t run = 0; run < job->runs; run++) {
    const int64_t row = run * job->run_taps / width * dilation[0],
                  column = run * job->run_taps % width * dilation[1];
    offsets[run] = ((uint64_t)row * (uint64_t)job->input.size[1] + (uint64_t)column) *
                   (uint64_t)job->pixel_bytes;
  }
}

// A padded tap changes an output only through a weight that is not finite (PROD-7), or by turning a
// sum of -0 into +0, which shows only if the bias is -0.
static bool padding_matters(const convolution *job) {
  if (job->integers) return image_offset(job) != 0;
  const float *panels = shared_at(job, job->offsets.panels),
              *addends = shared_at(job, job->offsets.addends);
  ints found = {0};
  for (int64_t at = 0; at < job->groups * job->group_panels * job->panel_pitch; at += LANES)
    found |= is_nan(load(panels + at) * 0);
  for (int64_t at = 0; at < job->filters.count; at += LANES)
    found |= (words)load(addends + at) == 0x80000000;
  return sign_bits(found) != 0;
}

// Where the terms of the images have an offset, each filter's bias makes up for it.
static void make_up(const convolution *job) {
  const int8_t *weights = job->call->inputs[1].data;
  const int64_t length = area_of(&job->filters) * job->filters.channels;
  for (int64_t filter = 0; filter < job->filters.count; filter++) {
    words sums = {0};
    for (int64_t at = 0; at < length; at += VECTOR) {
      const words bytes = at + VECTOR <= length
                              ? (words)load(weights + filter * length + at)
                              : load_bytes(weights + filter * length + at, length - at);
      sums = add_dots(sums, splat_word(0x01010101), bytes);
    }
    uint32_t bias;
    char *place = shared_at(job, job->offsets.addends + 4 * filter);
    memcpy(&bias, place, sizeof bias);
    for (int i = 0; i < LANES; i++) bias += sums[i] * (uint32_t)image_offset(job);
    memcpy(place, &bias, sizeof bias);
  }
}

void prepare_filters(const convolution *job) {
  const karat_call *call = job->call;
  memset(shared_at(job, job->offsets.addends), 0,
         (size_t)(job->offsets.images - job->offsets.addends));
  const void *bias = optional_data(call, job->integers ? 3 : 2);
  if (bias)
    widen_line(job->integers ? KARAT_F32 : call->inputs[2].dtype, bias, job->filters.count,
               shared_at(job, job->offsets.addends));
  if (job->integers)
    widen_line(KARAT_F32, call->inputs[2].data, job->filters.count,
               shared_at(job, job->offsets.multipliers));
  if (image_offset(job) != 0) make_up(job);
  fill_with_padding(job, shared_at(job, job->offsets.zeros),
                    job->offsets.images - job->offsets.zeros);
  find_run_offsets(job);
  if (job->runs)
    karat_cpu_share(call, job->groups * job->group_panels, 2.0 * (double)job->offsets.addends,
                    pack_panels, job);
  const int64_t *pads = call->params.conv.padding;
  *(bool *)shared_at(job, job->offsets.skips_padding) =
      (pads[0] | pads[1] | pads[2] | pads[3]) != 0 && !padding_matters(job);
}
