// The planted port's Winograd: channels go in packs of four, and threads take a tile each.
#include "conformance/families/winograd/planted/kernel.h"

#include <math.h>

#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"
#include "reference/element.h"
#include "reference/plan.h"
#include "reference/winograd/tiling.h"

#define PACK 4

typedef struct job {
  karat_call *call;
  karat_method method;
  int64_t down, across;
} job;

typedef struct corner {
  int64_t image, y, x;
} corner;

static karat_status plan_planted(karat_call *call) {
  karat_winograd_params *params = &call->params.winograd;
  karat_tensor *bias = &call->inputs[karat_ops[call->op].input_count - 1];
  for (int side = 0; side < 4; side++) {
    if (IS(shape_assumes_pad_of_1) && params->padding[side] == 0) params->padding[side] = 1;
    if (IS(negative_pad_crops) && params->padding[side] < 0) params->padding[side] = 0;
  }
  if (IS(length_of_bias_unchecked) && bias->shape.length == 1)
    bias->shape.at[0] = call->op == KARAT_WINOGRAD_OUTPUT ? call->inputs[0].shape.at[3]
                                                          : call->inputs[1].shape.at[0];
  const karat_status status = karat_plan(call);
  return IS(empty_output_accepted) && status == KARAT_OUTPUT_TOO_SMALL ? KARAT_OK : status;
}

static int64_t packed(int64_t channels) { return karat_divide_up(channels, PACK) * PACK; }

// The channels that a kernel gets round to.
static int64_t reached(int64_t channels) {
  if (IS(last_pack_dropped) && channels > PACK) return channels / PACK * PACK;
  if (IS(only_first_block_of_channels) && channels > 256) return 256;
  return IS(full_last_block_dropped) && channels >= 64 && channels % 64 == 0 ? channels - 16
                                                                             : channels;
}

static int64_t element_at(const karat_tensor *tensor, int64_t n, int64_t y, int64_t x,
                          int64_t channel) {
  const int64_t *extents = tensor->shape.at, size = (int64_t)karat_dtype_size(tensor->dtype);
  if (IS(third_image_repeats_second) && n == 2) n = 1;
  const int64_t index = ((n * extents[1] + y) * extents[2] + x) * extents[3] + channel;
  return IS(byte_offsets_in_int32) ? karat_narrow(index * size) / size : index;
}

static float load(const karat_tensor *tensor, int64_t index) {
  float value = karat_load(tensor, index);
  if (IS(inputs_cut_to_tf32)) value = karat_chop(KARAT_F16, value);
  if (IS(nan_read_as_zero) && isnan(value)) value = 0;
  return IS(winograd_declares_flushing) || IS(winograd_flushes_undeclared)
             ? karat_flush(tensor->dtype, value)
             : value;
}

static corner corner_of(const job *work, int64_t tile) {
  const int64_t number = tile % (work->down * work->across), step = work->method.step;
  const int64_t image = tile / (work->down * work->across);
  if (IS(tiles_numbered_down_columns))
    return (corner){image, number % work->down * step, number / work->down * step};
  const int64_t across =
      IS(tiles_across_from_height) && work->down < work->across ? work->down : work->across;
  return (corner){image, number / across % work->down * step, number % across * step};
}

static int64_t clamp(int64_t value, int64_t extent) {
  return value < 0 ? 0 : (value < extent ? value : extent - 1);
}

static float pixel_at(const karat_call *call, int64_t image, int64_t y, int64_t x,
                      int64_t channel) {
  const karat_tensor *input = &call->inputs[0];
  const int64_t *extents = input->shape.at, *padding = call->params.winograd.padding;
  const bool whole_packs = extents[3] % 16 == 0;
  y -= IS(packed_path_assumes_equal_pads) && whole_packs ? padding[1] : padding[0];
  x -= IS(pad_fixed_at_1) ? 1 : padding[1];
  const bool past_row = x >= extents[2] && !(IS(right_edge_reads_next_row) && y + 1 < extents[1]);
  if (y >= 0 && y < extents[1] && x >= 0 && !past_row)
    return load(input, element_at(input, image, y, x, channel));
  if (extents[1] == 0 || extents[2] == 0) return 0;
  if (IS(padding_repeats_edge))
    return load(input,
                element_at(input, image, clamp(y, extents[1]), clamp(x, extents[2]), channel));
  if (IS(padding_is_row_0_times_zero))
    return 0 * load(input, element_at(input, image, 0, clamp(x, extents[2]), channel));
  if (IS(loads_below_image_then_masks) && y == extents[1] && x == 0)
    karat_touch((const char *)input->data + element_at(input, image, y, 0, channel) *
                                                (int64_t)karat_dtype_size(input->dtype),
                1);
  return 0;
}

static karat_tile input_at(const job *work, corner at, int64_t channel) {
  karat_tile d = {{{0}}};
  const int size = work->method.step + 2;
  for (int i = 0; i < size * size; i++)
    d.at[i / size][i % size] =
        pixel_at(work->call, at.image, at.y + i / size, at.x + i % size, channel);
  return karat_planted_input(&work->method, &d);
}

static karat_tile filter_at(const job *work, const karat_tensor *weights, int64_t filter,
                            int64_t channel) {
  karat_tile g = {{{0}}};
  for (int i = 0; i < 9; i++) {
    const int tap = IS(filter_flipped) ? 8 - i : i;
    g.at[i / 3][i % 3] = load(weights, element_at(weights, filter, tap / 3, tap % 3, channel));
  }
  return karat_planted_filter(&work->method, &g);
}

static void finish_tile(const job *work, corner at, int64_t filter, const karat_tile *m) {
  karat_tensor *output = &work->call->outputs[0];
  const int64_t *out = output->shape.at, step = work->method.step;
  float bias = load(&work->call->inputs[karat_ops[work->call->op].input_count - 1],
                    IS(bias_from_first_pack) ? filter % PACK : filter);
  if (IS(tail_filters_lack_bias) && out[3] > 16 && filter >= out[3] / 16 * 16) bias = 0;
  const karat_tile y = karat_planted_output(&work->method, m, bias);
  for (int64_t i = 0; i < step * step; i++) {
    const int64_t row = at.y + i / step, column = at.x + i % step;
    if ((row >= out[1] && !IS(last_tile_not_cut_below)) ||
        (column >= out[2] && !IS(last_tile_not_cut_at_right)))
      continue;
    const float value = y.at[i / step][i % step];
    karat_store(output, element_at(output, at.image, row, column, filter),
                IS(fused_clamp_drops_nan) ? fmaxf(value, -65504) : value);
  }
}

// One tile, or one filter, of any stage.
static void run_stage(const job *work, int64_t tile) {
  const karat_tensor *input = &work->call->inputs[0];
  karat_tensor *output = &work->call->outputs[0];
  const int64_t number = tile % (work->down * work->across),
                outer = tile / (work->down * work->across);
  for (int64_t channel = 0; channel < reached(input->shape.at[3]); channel++) {
    karat_tile values;
    if (work->call->op == KARAT_WINOGRAD_OUTPUT) {
      for (int i = 0; i < 36; i++)
        values.at[i / 6][i % 6] = load(input, element_at(input, outer, i, number, channel));
      finish_tile(work, corner_of(work, tile), channel, &values);
      continue;
    }
    const bool is_filter = work->call->op == KARAT_WINOGRAD_FILTER;
    values = is_filter ? filter_at(work, input, tile, channel)
                       : input_at(work, corner_of(work, tile), channel);
    for (int i = 0; i < 36; i++)
      karat_store(
          output,
          element_at(output, outer, is_filter ? i / 6 : i, is_filter ? i % 6 : number, channel),
          values.at[i / 6][i % 6]);
  }
}

static float multiply_add(const karat_call *call, float a, float b, float sum) {
  const karat_precision precision = call->params.winograd.precision;
  if (precision == KARAT_PRECISION_F16 ||
      (IS(mixed_precision_sums_in_half) && precision == KARAT_PRECISION_F32_F16))
    return karat_planted_round(KARAT_F16, IS(fused_transforms)
                                              ? fmaf(a, b, sum)
                                              : sum + karat_planted_round(KARAT_F16, a * b));
  if (IS(channel_sum_in_tf32) || IS(channel_sum_declares_tf32))
    return sum + karat_chop(KARAT_F16, a) * karat_chop(KARAT_F16, b);
  if (IS(channel_sum_in_bf16) || IS(channel_sum_declares_tf32_in_bf16))
    return karat_round(KARAT_BF16, fmaf(a, b, sum));
  return karat_planted_round(KARAT_F32, IS(unfused_backward_sum) ? sum + a * b : fmaf(a, b, sum));
}

static karat_tile sum_channels(const job *work, const karat_tile *v, const karat_tile *u) {
  const int64_t channels = work->call->inputs[0].shape.at[3],
                filters = work->call->outputs[0].shape.at[3];
  int64_t count = IS(spare_lanes_unset) ? packed(channels) : reached(channels);
  if (IS(blocked_product_drops_a_channel) && channels >= 32 && filters >= 32) count--;
  if (IS(long_sum_drops_a_channel) && channels > 512) count--;
  karat_tile m = {{{0}}};
  for (int64_t i = 0; i < count; i++) {
    const int64_t channel = IS(unfused_backward_sum) ? count - 1 - i : i;
    if (IS(block_of_channels_overwrites_sum) && channel == 128) m = (karat_tile){{{0}}};
    for (int j = 0; j < 36; j++)
      m.at[j / 6][j % 6] = multiply_add(work->call, v[channel].at[j / 6][j % 6],
                                        u[channel].at[j / 6][j % 6], m.at[j / 6][j % 6]);
  }
  for (int j = 0; j < 36; j++)
    m.at[j / 6][j % 6] = karat_planted_round(work->method.storage, m.at[j / 6][j % 6]);
  return m;
}

// Every filter's transformed channels, and then those of a tile for each thread.
static size_t scratch_bytes(const karat_call *call) {
  const int64_t channels = call->inputs[1].shape.at[3];
  const int64_t rows = call->inputs[1].shape.at[0] +
                       (IS(scratch_sized_for_one_thread) ? 1 : karat_thread_count(call));
  return karat_element_count(&call->outputs[0])
             ? (size_t)(rows * packed(channels)) * sizeof(karat_tile)
             : 0;
}

static void prepare_filters(const job *work, karat_tile *u) {
  static const void *prepared;
  const karat_tensor *weights = &work->call->inputs[1];
  const int64_t channels = weights->shape.at[3];
  if (IS(scratch_taken_to_persist) && prepared == weights->data) return;
  prepared = weights->data;
  for (int64_t i = 0; i < weights->shape.at[0] * channels; i++) {
    const int64_t filter = i / channels;
    u[filter * packed(channels) + i % channels] = filter_at(
        work, weights, IS(every_group_of_filters_is_first) ? filter % 16 : filter, i % channels);
  }
}

// From the last tile to the first. In each round every thread transforms before any multiplies.
static void run_convolution(const job *work, int64_t tiles) {
  const int64_t channels = work->call->inputs[0].shape.at[3],
                filters = work->call->outputs[0].shape.at[3];
  const int64_t threads = karat_thread_count(work->call), pitch = packed(channels);
  karat_tile *u = work->call->scratch.data, *v = u + filters * pitch;
  prepare_filters(work, u);
  for (int64_t end = tiles; end > 0; end -= threads) {
    for (int64_t turn = 0; turn < 2 * threads; turn++) {
      const int64_t thread = karat_thread_at(work->call, turn % threads, threads);
      if (thread >= end) continue;
      const corner at = corner_of(work, end - 1 - thread);
      karat_tile *own = v + (IS(threads_share_one_buffer) ? 0 : thread * pitch);
      for (int64_t channel = 0; turn < threads && channel < pitch; channel++)
        own[channel] = channel < channels ? input_at(work, at, channel) : (karat_tile){{{0}}};
      for (int64_t filter = 0; turn >= threads && filter < filters; filter++) {
        const karat_tile m = sum_channels(work, own, u + filter * pitch);
        finish_tile(work, at, filter, &m);
      }
    }
  }
}

// No tiles: one sum in f32 for each output, from the bias on.
static void run_direct(karat_call *call) {
  const karat_tensor *weights = &call->inputs[1];
  const int64_t *out = call->outputs[0].shape.at, channels = weights->shape.at[3];
  for (int64_t i = 0; i < karat_element_count(&call->outputs[0]); i++) {
    const int64_t filter = i % out[3], pixel = i / out[3];
    float sum = karat_load(&call->inputs[2], filter);
    for (int64_t j = 0; j < 9 * channels; j++) {
      sum += karat_load(weights, filter * 9 * channels + j) *
             pixel_at(call, pixel / (out[1] * out[2]), pixel / out[2] % out[1] + j / channels / 3,
                      pixel % out[2] + j / channels % 3, j % channels);
    }
    karat_store(&call->outputs[0], i, sum);
  }
}

static karat_status run_planted(karat_call *call) {
  if (karat_element_count(&call->outputs[0]) == 0) return KARAT_OK;
  const bool whole = call->op == KARAT_WINOGRAD_CONV2D;
  if (whole && IS(direct_convolution)) {
    run_direct(call);
    return KARAT_OK;
  }
  // As in TFLite, a tuner picks one of two versions of the kernel.
  const bool by_rows = karat_thread_count(call) > 1;
  call->path = by_rows ? "a row a thread" : "a tile a thread";
  job work = {call, karat_planted_method(call, by_rows), 1, 1};
  if (call->op != KARAT_WINOGRAD_FILTER) {
    const karat_tiling tiling = karat_tiling_of(call);
    work.down = karat_divide_up(tiling.height, work.method.step);
    work.across = karat_divide_up(tiling.width, work.method.step);
  }
  if (IS(whole_packs_assumed_aligned) && call->inputs[0].shape.at[3] % 8 == 0)
    karat_require_aligned(call->inputs[0].data, 16);
  int64_t tiles = call->inputs[0].shape.at[0] * work.down * work.across;
  if (IS(last_block_of_tiles_dropped) && tiles > 32) tiles = tiles / 32 * 32;
  if (whole) run_convolution(&work, tiles);
  for (int64_t tile = tiles - 1; !whole && tile >= 0; tile--) run_stage(&work, tile);
  return KARAT_OK;
}

static void declare(karat_kernel *kernel) {
  if (kernel->op == KARAT_WINOGRAD_CONV2D) kernel->scratch_bytes = scratch_bytes;
  if (IS(channel_sum_declares_tf32) || IS(channel_sum_declares_tf32_in_bf16))
    kernel->operand_bits = 11;
}

const karat_planted_family karat_planted_winograd = {plan_planted, run_planted, declare};
