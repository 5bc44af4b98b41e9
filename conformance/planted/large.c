// The faults in paths that only the calls of real models take.
#include <stdlib.h>

#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"
#include "reference/element.h"
#include "reference/plan.h"

#define MEBIBYTE (1 << 20)

typedef karat_status (*kernel)(karat_call *call);

static void *copy_of(const karat_tensor *tensor) {
  void *copy = malloc(karat_byte_count(tensor) + 1);
  return copy ? memcpy(copy, tensor->data, karat_byte_count(tensor)) : NULL;
}

// The output keeps what it held from this element on.
static karat_status run_up_to(kernel run, karat_call *call, int64_t end) {
  const size_t start = (size_t)end * karat_dtype_size(call->outputs[0].dtype);
  char *before = copy_of(call->outputs);
  if (!before) return KARAT_FAILED;
  const karat_status status = run(call);
  memcpy((char *)call->outputs[0].data + start, before + start,
         karat_byte_count(call->outputs) - start);
  free(before);
  return status;
}

// Each row of the first image, from this one on, gets what it would with one pad fewer.
static karat_status run_without_pad(kernel run, karat_call *call, int side, int64_t first_row) {
  karat_call other = *call;
  other.params.pool.padding[side + 2] += other.params.pool.padding[side];
  other.params.pool.padding[side] = 0;
  other.outputs[0].data = copy_of(call->outputs);
  other.outputs[1].data = NULL;
  if (!other.outputs[0].data) return KARAT_FAILED;
  const karat_status status = run(call);
  (void)karat_reference_run(&other);
  const int64_t *out = call->outputs[0].shape.at, row = out[2] * out[3];
  for (int64_t i = first_row * row; i < out[1] * row; i++)
    karat_move(call->outputs, i, other.outputs, i);
  free(other.outputs[0].data);
  return status;
}

static karat_status run_max_pool(kernel run, karat_call *call) {
  const karat_pool_params *params = &call->params.pool;
  const int64_t *in = call->inputs[0].shape.at, *out = call->outputs[0].shape.at;
  const bool is_stem = params->kernel[0] == 3 && params->kernel[1] == 3 && params->stride[0] == 2 &&
                       params->stride[1] == 2 && params->padding[1] == 1 && params->padding[3] < 2;
  if (IS(large_pool_drops_rows_of_last_task) && karat_byte_count(call->inputs) > MEBIBYTE)
    return run_up_to(run, call, out[0] * out[1] / 4 * 4 * out[2] * out[3]);
  if (IS(tiled_pool_forgets_halo) && in[3] >= 64 && out[1] > 16 && out[2] > 16 &&
      params->padding[0] + params->padding[2] < params->kernel[0])
    return run_without_pad(run, call, 0, 16);
  if (IS(stem_path_ignores_left_pad) && in[3] >= 32 && in[2] > 32 && is_stem)
    return run_without_pad(run, call, 1, 0);
  const karat_status status = run(call);
  const int64_t count = IS(channel_block_forgets_its_base) ? karat_element_count(call->outputs) : 0;
  for (int64_t i = 0; i < count; i++)
    karat_move(call->outputs, i, call->outputs, i - i % in[3] / 1024 * 1024);
  return status;
}

static karat_status run_average(kernel run, karat_call *call) {
  const karat_pool_params *params = &call->params.pool;
  const karat_tensor *input = &call->inputs[0];
  const bool planar = params->layout == KARAT_NCHW;
  const int64_t channels = input->shape.at[planar ? 1 : 3], planes = input->shape.at[0] * channels;
  const int64_t area = karat_element_count(input) / planes, pitch = planar ? 1 : channels;
  if (input->dtype != KARAT_F16 || channels < 512 || karat_element_count(call->outputs) != planes ||
      params->kernel[0] != input->shape.at[planar ? 2 : 1] ||
      params->kernel[1] != area / params->kernel[0])
    return run(call);
  for (int64_t plane = 0; plane < planes; plane++) {
    float sum = 0;
    for (int64_t i = 0; i < area; i++)
      sum += karat_load(input, (plane / pitch * area + i) * pitch + plane % pitch);
    karat_store(call->outputs, plane, sum * karat_round(KARAT_F16, 1 / (float)area));
  }
  return KARAT_OK;
}

static karat_status run_with_weights(kernel run, karat_call *call, void *weights) {
  karat_call other = *call;
  other.inputs[1].data = weights;
  return weights ? run(&other) : KARAT_FAILED;
}

static karat_status run_with_cached_weights(kernel run, karat_call *call) {
  static karat_tensor known;
  static void *cached;
  const karat_tensor *weights = &call->inputs[1];
  if (known.data != weights->data || known.dtype != weights->dtype ||
      !karat_lists_equal(&known.shape, &weights->shape)) {
    free(cached);
    cached = copy_of(weights);
    known = *weights;
  }
  return run_with_weights(run, call, cached);
}

static karat_status run_convolution(kernel run, karat_call *call) {
  const int64_t *out = call->outputs[0].shape.at, channels = call->inputs[0].shape.at[3];
  const int64_t across = karat_divide_up(out[2], 4), tiles = karat_divide_up(out[1], 4) * across;
  if (IS(wide_convolution_loses_later_blocks) && out[1] > 128 && out[2] > 128 && channels >= 8)
    return run_up_to(run, call, 1024 / across * 4 * out[2] * out[3]);
  if (IS(weights_cached_by_address) && channels >= 32 && out[3] >= 32)
    return run_with_cached_weights(run, call);
  if (!IS(deep_convolution_takes_tf32) || call->inputs[1].dtype != KARAT_F32 || channels < 64 ||
      tiles < 16)
    return run(call);
  uint32_t *weights = copy_of(&call->inputs[1]);
  const int64_t count = weights ? karat_element_count(&call->inputs[1]) : 0;
  for (int64_t i = 0; i < count; i++) weights[i] = karat_shift_rounding(weights[i], 13) << 13;
  const karat_status status = run_with_weights(run, call, weights);
  free(weights);
  return status;
}

static karat_status run_integers(kernel run, karat_call *call) {
  const karat_random_params *params = &call->params.random;
  if (params->dtype != KARAT_I32 || params->maxval - params->minval >= 100) return run(call);
  const uint32_t range = (uint32_t)(params->maxval - params->minval);
  karat_call bits = *call;
  bits.op = KARAT_RANDOM_BITS;
  const karat_status status = run(&bits);
  uint32_t *words = call->outputs[0].data;
  for (int64_t i = 0; i < karat_element_count(call->outputs); i++)
    words[i] += (uint32_t)params->minval - (uint32_t)(words[i] * (1.0 / range)) * range;
  return status;
}

// Two threads take half of the pairs of rows each. The repeat between them goes unseen.
static karat_status run_validation(kernel run, karat_call *call) {
  const int64_t rows = call->inputs[0].shape.at[0];
  const karat_status status = run(call);
  return status == KARAT_REPEATED && rows > 32768 && call->error_index == 1 + (rows - 1) / 2
             ? KARAT_OK
             : status;
}

karat_status karat_planted_large(kernel run, karat_call *call) {
  if (call->op == KARAT_SPARSE_VALIDATE)
    return IS(thread_seam_of_long_indices_unchecked) ? run_validation(run, call) : run(call);
  const karat_tensor *output = &call->outputs[0];
  const int64_t count = karat_element_count(output),
                size = (int64_t)karat_dtype_size(output->dtype);
  if (count == 0) return run(call);
  if (IS(streaming_loses_last_line) && count * size > MEBIBYTE && (uintptr_t)output->data % 64 == 0)
    return run_up_to(run, call, count * size / 64 * 64 / size);
  if (IS(copies_at_most_65535_wide_rows) && karat_ops[call->op].may_view &&
      output->shape.length > 1) {
    const int64_t width = output->shape.at[output->shape.length - 1];
    if (width > 32 && count / width > 65535) return run_up_to(run, call, 65535 * width);
  }
  if (call->op == KARAT_MAX_POOL2D && call->params.pool.layout == KARAT_NHWC)
    return run_max_pool(run, call);
  if (call->op == KARAT_AVG_POOL2D && IS(global_average_has_half_reciprocal))
    return run_average(run, call);
  if (call->op == KARAT_RANDOM_INT && IS(modulo_by_reciprocal_gives_maxval))
    return run_integers(run, call);
  return call->op == KARAT_WINOGRAD_CONV2D ? run_convolution(run, call) : run(call);
}
