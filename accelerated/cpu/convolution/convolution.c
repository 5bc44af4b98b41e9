// How a convolution is cut up, and where its parts lie in the scratch.
#include "accelerated/cpu/convolution/convolution.h"

#include "accelerated/cpu/kernels.h"
#include "reference/plan.h"

#define FEW_CHANNELS 24
#define BLOCK_BYTES INT64_C(196608)  // Of packed filters, which stay in the second-level cache.
#define MOST_BLOCK_FILTERS INT64_C(256)
#define STAGED_BYTES INT64_C(262144)  // For each thread, unless one image has more.

static void find_runs(convolution *job) {
  const karat_conv_params *params = &job->call->params.conv;
  const int64_t channels = job->filters.channels;
  job->depthwise = channels == 1 && job->filters.count == params->groups && params->groups > 1;
  job->groups = job->depthwise ? 1 : params->groups;
  job->group_filters = job->filters.count / job->groups;
  const bool together = params->groups == 1 && params->dilation[1] == 1 && channels <= FEW_CHANNELS;
  job->run_taps = together && channels > 0 ? job->filters.size[1] : 1;
  job->runs = channels > 0 ? area_of(&job->filters) / job->run_taps : 0;
  job->run_words = karat_divide_up(job->run_taps * channels * job->element_bytes, 4);
  job->panel_pitch = job->runs * job->run_words * PANEL;
  job->group_panels = karat_divide_up(job->group_filters, PANEL);
}

static void find_blocks(convolution *job) {
  const int64_t most_filters = job->depthwise ? 4 * MOST_BLOCK_FILTERS : MOST_BLOCK_FILTERS,
                most_panels =
                    clamp(BLOCK_BYTES / greater(1, 4 * job->panel_pitch), 1, most_filters / PANEL);
  job->blocks_in_group = karat_divide_up(job->group_panels, most_panels);
  // Where there are few pixels, threads take different filters.
  if (job->groups == 1 && job->images_together * area_of(&job->output) < job->threads * STRIPE)
    job->blocks_in_group = round_up(job->blocks_in_group, job->threads);
  job->block_filters = karat_divide_up(job->group_panels, job->blocks_in_group) * PANEL;
  job->blocks_in_group = karat_divide_up(job->group_filters, job->block_filters);
  job->block_groups = clamp(most_panels / job->group_panels, 1, job->groups);
  if (job->blocks_in_group > 1) job->block_groups = 1;
  job->blocks = karat_divide_up(job->groups, job->block_groups) * job->blocks_in_group;
  job->sums_pitch =
      round_up(job->block_groups * smaller(job->block_filters, job->group_filters), LANES) + LANES;
}

// A vector's room after an array lets a tile read whole words and vectors at its end.
static void lay_out(convolution *job) {
  int64_t used = 0;
  job->offsets.panels = reserve(&used, 4 * job->groups * job->group_panels * job->panel_pitch);
  job->offsets.addends = reserve(&used, 4 * job->filters.count + VECTOR);
  job->offsets.multipliers = reserve(&used, 4 * job->filters.count + VECTOR);
  job->offsets.run_offsets = reserve(&used, 8 * job->runs);
  job->offsets.skips_padding = reserve(&used, sizeof(bool));
  job->offsets.zeros = reserve(&used, job->run_taps * job->pixel_bytes + VECTOR);
  const int64_t pixels = job->staged ? job->images_together * area_of(&job->input) : 0;
  job->offsets.images = reserve(&used, pixels * job->pixel_bytes + VECTOR);
  job->offsets.threads = used;
  used = 0;
  job->offsets.starts = reserve(&used, job->runs * TILE_ROWS * (int64_t)sizeof(char *));
  job->offsets.patches =
      reserve(&used, job->run_taps > 1 ? 4 * job->runs * job->run_words * TILE_ROWS : 0);
  job->offsets.sums = reserve(&used, 4 * STRIPE * job->sums_pitch);
  job->offsets.planes = reserve(&used, 4 * STRIPE * PANEL);
  job->thread_bytes = used;
}

// It has no threads if the output is empty.
static convolution convolution_of(const karat_call *call) {
  const karat_layout layout = call->params.conv.layout;
  convolution job = {
      call, karat_images_of(layout, &call->inputs[0]), karat_images_of(layout, &call->inputs[1]),
      karat_images_of(layout, &call->outputs[0]), .integers = call->op == KARAT_QUANTIZED_CONV2D};
  if (karat_element_count(call->outputs) == 0) return job;
  job.element_bytes = job.integers ? sizeof(term) : sizeof(float);
  job.pixel_bytes = job.input.channels * job.element_bytes;
  find_runs(&job);
  job.staged = call->inputs[0].dtype != KARAT_F32 || layout != KARAT_NHWC ||
               (job.depthwise && job.input.channels % LANES != 0);
  job.bytes = (double)karat_element_count(call->outputs) *
              (8 + 0.5 * (double)job.runs * (double)job.run_words);
  job.threads = karat_cpu_threads_for(call, karat_element_count(call->outputs), job.bytes);
  const int64_t image_bytes = greater(1, area_of(&job.input) * job.pixel_bytes);
  job.images_together = clamp(job.threads * STAGED_BYTES / image_bytes, 1, job.input.count);
  find_blocks(&job);
  lay_out(&job);
  return job;
}

// In NCHW, filters of one tap are a matrix that multiplies each image as it lies.
static bool is_product(const karat_call *call) {
  const karat_conv_params *params = &call->params.conv;
  const int64_t *kernel = call->inputs[1].shape.at + 2, *pads = params->padding;
  return call->op == KARAT_CONV2D && params->layout == KARAT_NCHW && params->groups == 1 &&
         (kernel[0] | kernel[1] | params->stride[0] | params->stride[1]) == 1 &&
         (pads[0] | pads[1] | pads[2] | pads[3]) == 0;
}

size_t ISA(karat_cpu_conv2d_scratch)(const karat_call *call) {
  if (is_product(call)) return ISA(karat_cpu_matmul_scratch)(call);
  const convolution job = convolution_of(call);
  return (size_t)(job.offsets.threads + job.threads * job.thread_bytes);
}

void ISA(karat_cpu_conv2d_prepare)(const karat_call *call) {
  if (is_product(call)) return;
  const convolution job = convolution_of(call);
  if (job.threads) prepare_filters(&job);
}

karat_status ISA(karat_cpu_conv2d)(karat_call *call) {
  if (is_product(call)) return ISA(karat_cpu_matmul)(call);
  const convolution job = convolution_of(call);
  call->path = !job.threads       ? "empty"
               : job.depthwise    ? "depthwise"
               : job.run_taps > 1 ? "rows of taps"
                                  : "taps";
  for (int64_t first = 0; job.threads && first < job.input.count; first += job.images_together) {
    image_batch batch = {&job, first, smaller(job.images_together, job.input.count - first),
                         .pixels = shared_at(&job, job.offsets.images)};
    const int64_t pixels = job.runs ? batch.count * area_of(&job.input) : 0,
                  outputs = batch.count * area_of(&job.output);
    if (job.staged) {
      store(shared_at(&job, job.offsets.images + pixels * job.pixel_bytes), splat(0));
      karat_cpu_divide((int)smaller(job.threads, pixels), pixels,
                       (double)(pixels * job.pixel_bytes), stage_pixels, &batch);
    } else {
      batch.pixels =
          (const char *)call->inputs[0].data + first * area_of(&job.input) * job.pixel_bytes;
    }
    batch.stripes = karat_divide_up(outputs, STRIPE);
    if (job.blocks % job.threads != 0)
      batch.stripes = smaller(round_up(batch.stripes, job.threads), outputs);
    const int64_t items = job.blocks * batch.stripes;
    karat_cpu_divide((int)smaller(job.threads, items), items,
                     job.bytes * (double)batch.count / (double)job.input.count, convolve_stripes,
                     &batch);
  }
  return KARAT_OK;
}
