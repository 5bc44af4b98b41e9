// Faults of optimised Winograd kernels.
#include "conformance/planted/blind/blind.h"

// The C library.
#include <math.h>
#include <stdlib.h>

static bool has_work(const karat_call *call) {
  return karat_element_count(&call->inputs[0]) > 0 && karat_element_count(&call->outputs[0]) > 0;
}

static char *element_at(const karat_tensor *tensor, int64_t index) {
  return (char *)tensor->data + (size_t)index * karat_dtype_size(tensor->dtype);
}

static size_t bytes_of(const karat_tensor *tensor, int64_t elements) {
  return (size_t)elements * karat_dtype_size(tensor->dtype);
}

// Plans and runs a changed call into a new output, which the caller frees even after an error.
static karat_status run_into_new(karat_call *call) {
  const karat_status status = karat_plan(call);
  call->outputs[0].data = NULL;
  if (status != KARAT_OK) return status;
  call->outputs[0].data = malloc(karat_byte_count(&call->outputs[0]));
  return call->outputs[0].data ? karat_reference_run(call) : KARAT_FAILED;
}

// One stage of a convolution, as a call of its own.
static karat_call stage_of(const karat_call *call, karat_op op, const karat_tensor *input) {
  karat_call stage;
  karat_call_init(&stage, op);
  stage.params.winograd.precision = call->params.winograd.precision;
  stage.inputs[0] = *input;
  if (op == KARAT_WINOGRAD_INPUT) stage.params = call->params;
  if (op == KARAT_WINOGRAD_OUTPUT) {
    stage.inputs[1] = call->inputs[2];
    stage.outputs[0] = call->outputs[0];
    memcpy(stage.params.winograd.size, &call->outputs[0].shape.at[1], 2 * sizeof(int64_t));
  }
  return stage;
}

// Runs the call with another bias, and frees that.
static karat_status run_with_bias(const karat_call *call, int input, karat_tensor *bias) {
  karat_call changed = *call;
  changed.inputs[input] = *bias;
  const karat_status status = karat_reference_run(&changed);
  free(bias->data);
  return status;
}

// Layers with at least 4,096 pairs of a filter and a channel keep their packed weights. The key is
// the address, the type and the shape, so an update in place goes unnoticed.
BLIND_RUN(packed_weights_kept_by_address) {
  static karat_tensor key;
  static void *packed;
  const karat_tensor *weights = &call->inputs[1];
  if (!has_work(call) || weights->shape.at[0] * weights->shape.at[3] < 4096) {
    return karat_reference_run(call);
  }
  if (!packed || key.data != weights->data || key.dtype != weights->dtype ||
      !karat_lists_equal(&key.shape, &weights->shape)) {
    free(packed);
    packed = malloc(karat_byte_count(weights));
    if (!packed) return KARAT_FAILED;
    memcpy(packed, weights->data, karat_byte_count(weights));
    key = *weights;
  }
  karat_call stale = *call;
  stale.inputs[1].data = packed;
  return karat_reference_run(&stale);
}

// Deep layers are summed in panels of 512 input channels, each with its own output transform. Every
// panel adds the bias.
BLIND_RUN(each_channel_panel_adds_bias) {
  const int64_t channels = call->inputs[0].shape.at[3];
  if (!has_work(call) || channels <= 512) return karat_reference_run(call);
  const int64_t panels = (channels + 511) / 512;
  karat_tensor bias = call->inputs[2];
  bias.data = malloc(karat_byte_count(&bias));
  if (!bias.data) return KARAT_FAILED;
  for (int64_t o = 0; o < bias.shape.at[0]; o++) {
    karat_store(&bias, o, karat_load(&call->inputs[2], o) * (float)panels);
  }
  return run_with_bias(call, 2, &bias);
}

// Small images with many channels are stacked into one tall image to fill the tile blocks. The test
// for a row of padding uses the stack's height, so each image sees its neighbours' rows.
BLIND_RUN(stacked_images_share_their_halo) {
  const int64_t *in = call->inputs[0].shape.at, *pad = call->params.winograd.padding;
  if (!has_work(call) || in[0] < 2 || in[1] > 16 || in[2] > 16 || in[3] < 64 || pad[0] != 1 ||
      pad[2] != 1) {
    return karat_reference_run(call);
  }
  const int64_t image_outputs = karat_element_count(&call->outputs[0]) / in[0];
  karat_status status = KARAT_OK;
  for (int64_t image = 0; image < in[0] && status == KARAT_OK; image++) {
    const int64_t above = image > 0, below = image + 1 < in[0];
    karat_call part = *call;
    part.params.winograd.padding[0] -= above;
    part.params.winograd.padding[2] -= below;
    part.inputs[0].shape = KARAT_LIST(1, in[1] + above + below, in[2], in[3]);
    part.inputs[0].data = element_at(&call->inputs[0], (image * in[1] - above) * in[2] * in[3]);
    part.outputs[0].shape.at[0] = 1;
    part.outputs[0].data = element_at(&call->outputs[0], image * image_outputs);
    status = karat_reference_run(&part);
  }
  return status;
}

static float to_tf32(float value) {
  if (!isfinite(value)) return value;
  return karat_f32_from_bits(karat_shift_rounding(karat_f32_bits(value), 13) << 13);
}

static void multiply_in_tf32(const karat_tensor *v, const karat_tensor *u, karat_tensor *m) {
  const int64_t tiles = v->shape.at[2], channels = v->shape.at[3], filters = u->shape.at[0];
  for (int64_t i = 0; i < karat_element_count(m); i++) {
    const int64_t row = i / filters, point = row / tiles % 36;
    const float *a = (const float *)v->data + row * channels;
    const float *b = (const float *)u->data + (i % filters * 36 + point) * channels;
    float sum = 0;
    for (int64_t c = 0; c < channels; c++) sum += to_tf32(a[c]) * to_tf32(b[c]);
    karat_store(m, i, sum);
  }
}

// Layers that fill the matrix unit's blocks use it in f32 too, where it rounds its operands to the
// 10 fraction bits of TF32.
BLIND_RUN(matrix_unit_rounds_to_tf32) {
  const int64_t filters = call->inputs[1].shape.at[0], channels = call->inputs[1].shape.at[3];
  if (!has_work(call) || call->inputs[0].dtype != KARAT_F32 || channels % 32 != 0 ||
      filters % 128 != 0) {
    return karat_reference_run(call);
  }
  karat_call v = stage_of(call, KARAT_WINOGRAD_INPUT, &call->inputs[0]);
  karat_call u = stage_of(call, KARAT_WINOGRAD_FILTER, &call->inputs[1]);
  karat_status status = run_into_new(&v);
  if (status == KARAT_OK) status = run_into_new(&u);
  karat_tensor m = v.outputs[0];
  m.shape.at[3] = filters;
  m.data = status == KARAT_OK ? malloc(karat_byte_count(&m)) : NULL;
  status = KARAT_FAILED;
  if (m.data) {
    multiply_in_tf32(&v.outputs[0], &u.outputs[0], &m);
    karat_call last = stage_of(call, KARAT_WINOGRAD_OUTPUT, &m);
    status = karat_reference_run(&last);
  }
  free(m.data);
  free(u.outputs[0].data);
  free(v.outputs[0].data);
  return status;
}

// Wide outputs of whole channel vectors store every tile in full, and count on the next row to
// overwrite the surplus columns. Within a row of tiles, the next row has been written already.
BLIND_RUN(edge_tile_spills_into_next_row) {
  const int64_t *out = call->outputs[0].shape.at;
  karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !has_work(call) || out[2] < 64 || out[2] % 4 == 0 || out[3] % 16 != 0) {
    return status;
  }
  const int64_t surplus = 4 - out[2] % 4, width = out[2] + surplus;
  karat_call full = *call;
  full.params.winograd.size[1] = width;
  status = run_into_new(&full);
  for (int64_t row = 1; row < out[0] * out[1] && status == KARAT_OK; row++) {
    if (row % out[1] % 4 == 0) continue;
    memcpy(element_at(&call->outputs[0], row * out[2] * out[3]),
           element_at(&full.outputs[0], (row * width - surplus) * out[3]),
           bytes_of(&call->outputs[0], surplus * out[3]));
  }
  free(full.outputs[0].data);
  return status;
}

typedef struct corner {
  int64_t image, top, left;
} corner;

// Transforms the patch that starts at a corner, into one tile of the output.
static karat_status transform_patch(karat_call *call, corner at, int64_t tile) {
  const karat_tensor *input = &call->inputs[0];
  const int64_t *in = input->shape.at, tiles = call->outputs[0].shape.at[2];
  karat_call one = *call;
  memset(one.params.winograd.padding, 0, sizeof one.params.winograd.padding);
  one.inputs[0].shape = KARAT_LIST(1, 6, 6, in[3]);
  void *patch = calloc(36, bytes_of(input, in[3]));
  if (!patch) return KARAT_FAILED;
  one.inputs[0].data = patch;
  for (int64_t i = 0; i < 36; i++) {
    const int64_t y = at.top + i / 6, x = at.left + i % 6;
    if (y < 0 || y >= in[1] || x < 0 || x >= in[2]) continue;
    memcpy(element_at(&one.inputs[0], i * in[3]),
           element_at(input, ((at.image * in[1] + y) * in[2] + x) * in[3]), bytes_of(input, in[3]));
  }
  const karat_status status = run_into_new(&one);
  for (int64_t i = 0; i < 36 && status == KARAT_OK; i++) {
    memcpy(element_at(&call->outputs[0], ((at.image * 36 + i) * tiles + tile) * in[3]),
           element_at(&one.outputs[0], i * in[3]), bytes_of(input, in[3]));
  }
  free(one.outputs[0].data);
  free(patch);
  return status;
}

// A tile's row comes from its number times a 20-bit reciprocal. Far down a large image, the last
// tile of a row is taken to lie left of the next row.
BLIND_RUN(tile_row_from_short_reciprocal) {
  karat_status status = karat_reference_run(call);
  if (!has_work(call)) return status;
  const int64_t *pad = call->params.winograd.padding, *out = call->outputs[0].shape.at;
  const int64_t across = (call->inputs[0].shape.at[2] + pad[1] + pad[3] + 1) / 4;
  const int64_t reciprocal = ((INT64_C(1) << 20) + across - 1) / across;
  for (int64_t i = 0; i < out[0] * out[2] && status == KARAT_OK; i++) {
    const int64_t tile = i % out[2], row = (tile * reciprocal) >> 20, column = tile - row * across;
    if (column >= 0) continue;
    status =
        transform_patch(call, (corner){i / out[2], 4 * row - pad[0], 4 * column - pad[1]}, tile);
  }
  return status;
}

// The vector path for large half filters keeps the result of its first pass in a buffer of the
// storage type, so the transform is rounded twice.
BLIND_RUN(filter_first_pass_stored_in_half) {
  static const float g[6][3] = {{1, 0, 0},
                                {1, 0x1.6a09e6p-1f, 0.5f},
                                {1, -0x1.6a09e6p-1f, 0.5f},
                                {1, 0x1.6a09e6p+0f, 2},
                                {1, -0x1.6a09e6p+0f, 2},
                                {0, 0, 1}};
  const karat_tensor *weights = &call->inputs[0];
  const int64_t filters = weights->shape.at[0], channels = weights->shape.at[3];
  if (!has_work(call) || weights->dtype != KARAT_F16 || channels % 32 != 0 || filters < 32) {
    return karat_reference_run(call);
  }
  for (int64_t i = 0; i < filters * 36 * channels; i++) {
    const int64_t point = i / channels % 36,
                  first = i / channels / 36 * 9 * channels + i % channels;
    float sum = 0;
    for (int64_t x = 0; x < 3; x++) {
      float pass = 0;
      for (int64_t y = 0; y < 3; y++) {
        pass += g[point / 6][y] * karat_load(weights, first + (3 * y + x) * channels);
      }
      sum += karat_round(KARAT_F16, pass) * g[point % 6][x];
    }
    karat_store(&call->outputs[0], i, sum);
  }
  return KARAT_OK;
}

// With too few tiles to go round, threads share out blocks of 64 output channels instead. Each
// moves its pointers to its first channel, but for that of the bias.
BLIND_RUN(channel_split_forgets_bias_offset) {
  const int64_t *out = call->outputs[0].shape.at, threads = karat_thread_count(call);
  if (karat_element_count(&call->outputs[0]) == 0 || threads < 2 || out[3] < 128 ||
      out[0] * ((out[1] + 3) / 4) * ((out[2] + 3) / 4) >= 4 * threads) {
    return karat_reference_run(call);
  }
  const int input = call->op == KARAT_WINOGRAD_OUTPUT ? 1 : 2;
  karat_tensor bias = call->inputs[input];
  bias.data = malloc(karat_byte_count(&bias));
  if (!bias.data) return KARAT_FAILED;
  for (int64_t thread = 0; thread < threads; thread++) {
    const karat_share blocks = karat_share_of(thread, threads, (out[3] + 63) / 64);
    for (int64_t o = 64 * blocks.first; o < 64 * blocks.end && o < out[3]; o++) {
      karat_move(&bias, o, &call->inputs[input], o - 64 * blocks.first);
    }
  }
  return run_with_bias(call, input, &bias);
}
