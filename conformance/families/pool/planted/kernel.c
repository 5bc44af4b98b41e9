// The planted port's pooling: a fast path for windows that tile the image, and vectors along the
// innermost dimension.
#include "conformance/families/pool/planted/kernel.h"

#include "conformance/families/pool/window.h"
#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"
#include "reference/element.h"

#define LANES 8

static int64_t span_of(const karat_pool_params *params, int axis) {
  return (int64_t)((uint64_t)params->dilation[axis] * ((uint64_t)params->kernel[axis] - 1) + 1);
}

static void misread(karat_pool_params *params) {
  for (int axis = 0; axis < 2; axis++) {
    if (IS(dilation_cut_to_int32)) params->dilation[axis] = karat_narrow(params->dilation[axis]);
    if (IS(zero_stride_means_kernel) && params->stride[axis] == 0)
      params->stride[axis] = params->kernel[axis];
    if (IS(pads_taken_as_symmetric)) params->padding[axis + 2] = params->padding[axis];
    if (IS(negative_pad_accepted) && params->padding[axis + 2] < 0) params->padding[axis + 2] = 0;
  }
}

static karat_status plan_planted(karat_call *call) {
  karat_pool_params *params = &call->params.pool;
  misread(params);
  for (int axis = 0; axis < 2; axis++) {
    if (IS(last_pad_not_limited) && params->padding[axis + 2] == span_of(params, axis))
      params->padding[axis + 2]--;
    if (IS(pad_limited_by_kernel) && params->kernel[axis] > 0 &&
        params->padding[axis] >= params->kernel[axis])
      return KARAT_PADDING_TOO_LARGE;
  }
  if (IS(ceil_mode_on_height_only) && call->inputs[0].shape.length == 4) {
    karat_call floored = *call;
    floored.params.pool.ceil_mode = false;
    const karat_status status = karat_plan(call);
    const int dim = karat_pool_dim(params, 1);
    if (status == KARAT_OK && karat_plan(&floored) == KARAT_OK)
      call->outputs[0].shape.at[dim] = floored.outputs[0].shape.at[dim];
    return status;
  }
  const karat_status status = karat_plan(call);
  if (IS(short_image_gets_one_window) && status == KARAT_OUTPUT_TOO_SMALL) {
    params->ceil_mode = true;  // As a division that rounds towards zero does.
    return karat_plan(call);
  }
  if (status != KARAT_OK || !IS(ceil_mode_keeps_empty_window) || !params->ceil_mode) return status;
  const int dim = karat_pool_dim(params, 1);
  const int64_t room =
      call->inputs[0].shape.at[dim] + params->padding[1] + params->padding[3] - span_of(params, 1);
  if (room >= 0)
    call->outputs[0].shape.at[dim] = room / params->stride[1] + (room % params->stride[1] != 0) + 1;
  return status;
}

static bool is_tiled(const karat_call *call) {
  const karat_pool_params *params = &call->params.pool;
  const int64_t side = params->kernel[0];
  if (side != 2 && side != 4) return false;
  for (int axis = 0; axis < 2; axis++) {
    const int dim = karat_pool_dim(params, axis);
    const bool overhangs = call->outputs[0].shape.at[dim] > call->inputs[0].shape.at[dim] / side;
    if (params->kernel[axis] != side && !IS(fast_path_takes_oblong_kernel)) return false;
    if (params->stride[axis] != side && !(IS(fast_path_tests_one_stride) && axis == 1))
      return false;
    if (params->dilation[axis] != 1 && !IS(fast_path_takes_dilation)) return false;
    if (params->padding[axis] != 0 && !IS(fast_path_takes_padding)) return false;
    if (overhangs && !IS(fast_path_takes_overhang)) return false;
  }
  return true;
}

static bool is_global(const karat_call *call) {
  const karat_pool_params *params = &call->params.pool;
  const int dim = karat_pool_dim(params, 0);
  const int64_t *out = call->outputs[0].shape.at + dim;
  return IS(global_path_taken_for_one_output) && out[0] == 1 && out[1] == 1 &&
         karat_element_count(&call->inputs[0]) > 0;
}

// The call as the path that it takes sees it. The output's shape stays.
static karat_call as_seen(const karat_call *call, bool tiled) {
  karat_call seen = *call;
  karat_pool_params *params = &seen.params.pool;
  int64_t *in = seen.inputs[0].shape.at + karat_pool_dim(params, 0);
  const int64_t side = params->kernel[0];
  if (tiled)
    *params = (karat_pool_params){{side, side}, {side, side}, {1, 1}, .layout = params->layout};
  if (is_global(call))
    *params = (karat_pool_params){{in[0], in[1]}, {1, 1}, {1, 1}, .layout = params->layout};
  if (tiled && IS(fast_path_takes_pitch_from_output))
    in[1] = call->outputs[0].shape.at[karat_pool_dim(params, 1)] * side;
  if (IS(strides_swapped))
    params->stride[0] = call->params.pool.stride[1],
    params->stride[1] = call->params.pool.stride[0];
  if (IS(top_and_left_swapped))
    params->padding[0] = call->params.pool.padding[1],
    params->padding[1] = call->params.pool.padding[0];
  const bool wide = call->outputs[0].shape.at[3] >= INT64_C(2) * LANES;
  if (IS(wide_3x3_path_assumes_pad_of_1) && wide && side == 3 && params->stride[0] == 2 &&
      params->padding[2] == 1)
    params->padding[0] = 1;
  if (IS(wide_5x5_path_drops_a_column) && wide && side == 5 && params->kernel[1] == 5)
    params->kernel[1] = 4;

  // A table of offsets, kept for as long as the input is where it was and has the same shape.
  static karat_call last;
  if (IS(keeps_offsets_by_address) && last.inputs[0].data == seen.inputs[0].data &&
      karat_lists_equal(&last.inputs[0].shape, &seen.inputs[0].shape) &&
      karat_lists_equal(&last.outputs[0].shape, &seen.outputs[0].shape))
    *params = last.params.pool;
  if (IS(keeps_offsets_by_address)) last = seen;
  return seen;
}

static karat_window window_at(const karat_call *seen, int64_t output, bool tiled) {
  const int64_t lanes = seen->outputs[0].shape.at[3], lane = output % lanes;
  if (IS(last_pack_repeats_first_lane) && lanes > 4 && lane >= lanes / 4 * 4) output -= lane % 4;
  const int64_t half = karat_element_count(&seen->outputs[0]) / 2;
  if (IS(second_image_repeats_first) && seen->outputs[0].shape.at[0] == 2 && output >= half)
    output -= half;
  karat_window window = karat_window_of(seen, output);
  if (tiled) {  // It tests no bounds.
    window.rows.count = window.columns.count = seen->params.pool.kernel[0];
    window.size = window.divisor = window.rows.count * window.columns.count;
  }
  if (IS(clipped_window_loses_phase) && window.columns.first < window.columns.step &&
      window.columns.count < seen->params.pool.kernel[1] && seen->params.pool.padding[1])
    window.columns.first = 0;
  if (IS(clamps_taps_to_one_before_image) && window.size == 0 && seen->params.pool.padding[1])
    karat_touch(
        (const char *)seen->inputs[0].data +
            (window.plane - window.pitch) * (int64_t)karat_dtype_size(seen->inputs[0].dtype),
        1);
  return window;
}

static bool is_skipped(const karat_call *call, int64_t output) {
  const int64_t *out = call->outputs[0].shape.at, lane = output % out[3], row = output / out[3];
  if (IS(pool_has_no_tail)) return out[3] > LANES && lane >= out[3] / LANES * LANES;
  if (IS(unrolled_loop_drops_odd_vector))
    return out[3] > 32 && out[3] % 32 >= 16 && lane / 16 == out[3] / 16 - 1;
  if (IS(lanes_past_one_block_dropped)) return lane >= 1024;
  if (IS(odd_last_row_dropped)) return out[2] > 2 && out[2] % 2 && row % out[2] == out[2] - 1;
  return IS(planes_capped_at_65535) && row / out[2] >= 65535;
}

static karat_status run_planted(karat_call *call) {
  misread(&call->params.pool);
  const bool tiled = is_tiled(call);
  const karat_call seen = as_seen(call, tiled);
  const int64_t count = karat_element_count(&call->outputs[0]),
                lanes = call->outputs[0].shape.at[3], threads = karat_thread_count(call);
  call->path = tiled ? "tiled" : "general";
  if (IS(fast_path_assumes_aligned_input) && tiled && lanes >= LANES)
    karat_require_aligned(call->inputs[0].data, 16);
  if (IS(fast_path_tests_only_input_alignment) && tiled && lanes >= LANES &&
      (uintptr_t)call->inputs[0].data % 16 == 0)
    karat_require_aligned(call->outputs[0].data, 16);

  int64_t *indices = call->outputs[1].data;
  for (int64_t turn = 0; turn < threads; turn++) {
    karat_share share = karat_share_of(karat_thread_at(call, turn, threads), threads, count);
    if (IS(shares_rounded_to_vectors) && threads == 3)
      share.end -= (share.end - share.first) % LANES;
    for (int64_t output = share.first; output < share.end; output++) {
      if (is_skipped(call, output)) continue;
      const karat_lane lane = {call, window_at(&seen, output, tiled),
                               output % lanes < lanes / LANES * LANES, tiled};
      int64_t place = 0;
      karat_store(&call->outputs[0], output,
                  call->op == KARAT_MAX_POOL2D ? karat_planted_maximum(&lane, &place)
                                               : karat_planted_average(&lane));
      if (indices && !(tiled && IS(fast_path_writes_no_indices))) indices[output] = place;
    }
  }
  return KARAT_OK;
}

const karat_planted_family karat_planted_pool = {plan_planted, run_planted, NULL};
