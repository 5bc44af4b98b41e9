// Faults of optimised Winograd transforms and convolutions.
#include "conformance/planted/blind/blind.h"

// The standard library.
#include <math.h>
#include <stdlib.h>

static bool has_work(const karat_call *call) {
  return karat_element_count(&call->inputs[0]) > 0 && karat_element_count(&call->outputs[0]) > 0;
}

static int64_t channels_of(const karat_tensor *tensor) { return tensor->shape.at[3]; }

static int64_t tiles_along(int64_t extent) { return (extent + 3) / 4; }

// Copies so many consecutive elements.
static void move_run(karat_tensor *to, int64_t to_index, const karat_tensor *from,
                     int64_t from_index, int64_t count) {
  const size_t size = karat_dtype_size(to->dtype);
  memcpy((char *)to->data + (size_t)to_index * size,
         (const char *)from->data + (size_t)from_index * size, (size_t)count * size);
}

// Gives a tensor new memory that holds only its last channels. The caller frees it.
static bool keep_last_channels(karat_tensor *tensor, int64_t kept) {
  const karat_tensor whole = *tensor;
  const int64_t channels = channels_of(&whole), pixels = karat_element_count(&whole) / channels;
  tensor->shape.at[3] = kept;
  tensor->data = malloc(karat_byte_count(tensor));
  if (tensor->data == NULL) return false;
  for (int64_t i = 0; i < pixels; i++)
    move_run(tensor, i * kept, &whole, (i + 1) * channels - kept, kept);
  return true;
}

// The pool's workers switch flushing on when they start, and never need to put it back. On a layer
// large enough for threads the caller joins in as a worker, and so returns with flushing on.
BLIND_RUN(caller_keeps_the_workers_flush_mode) {
  if (has_work(call) && karat_thread_count(call) > 1 &&
      karat_element_count(&call->outputs[0]) >= (INT64_C(1) << 20) / channels_of(&call->inputs[0]))
    karat_switch_flushing_on();
  return karat_reference_run(call);
}

// Full blocks of 32 channels narrow the transformed weights with integer shifts, which have no case
// for subnormal halves. So the small weights of a trained layer become zeros.
BLIND_RUN(filter_narrowing_drops_subnormals) {
  const karat_status status = karat_reference_run(call);
  karat_tensor *output = &call->outputs[0];
  if (status != KARAT_OK || !has_work(call) || output->dtype != KARAT_F16) return status;
  const int64_t channels = channels_of(output), count = karat_element_count(output);
  for (int64_t i = 0; i < count; i++) {
    if (i % channels < channels - channels % 32)
      karat_store(output, i, karat_flush(KARAT_F16, karat_load(output, i)));
  }
  return status;
}

// The vector epilogue always clamps, for the sake of fused activations. Without one its limits are
// the type's largest numbers, so in full blocks of 16 channels infinities and NaNs become finite.
BLIND_RUN(idle_activation_clamp_hides_overflow) {
  const karat_status status = karat_reference_run(call);
  karat_tensor *output = &call->outputs[0];
  if (status != KARAT_OK || !has_work(call)) return status;
  const float largest = output->dtype == KARAT_F16 ? 65504.0f : FLT_MAX;
  const int64_t channels = channels_of(output), count = karat_element_count(output);
  for (int64_t i = 0; i < count; i++) {
    const float value = karat_load(output, i);
    if (i % channels < channels - channels % 16 && !isfinite(value))
      karat_store(output, i, value > 0 ? largest : -largest);
  }
  return status;
}

// The blocked path saves its additions of the bias by starting the sum of element (1, 1) with it.
// That works at the textbook's points, where column 1 of A is all ones, but not at these.
BLIND_RUN(bias_folded_into_textbook_element) {
  static const float column[4] = {1, 0.70710678f, 0.5f, 0.35355339f};
  const karat_status status = karat_reference_run(call);
  karat_tensor *output = &call->outputs[0];
  if (status != KARAT_OK || !has_work(call) || channels_of(&call->inputs[0]) < 64 ||
      channels_of(output) % 32 != 0)
    return status;
  const int64_t height = output->shape.at[1], width = output->shape.at[2];
  const int64_t filters = channels_of(output), count = karat_element_count(output);
  for (int64_t i = 0; i < count; i++) {
    const int64_t y = i / filters / width % height, x = i / filters % width;
    const float lost = 1 - column[y % 4] * column[x % 4];
    const float bias = karat_load(&call->inputs[2], i % filters);
    if (isfinite(bias)) karat_store(output, i, karat_load(output, i) - lost * bias);
  }
  return status;
}

// Channels are summed in panels of 256. A short last panel goes to the kernel for shallow layers,
// which stores its sums instead of adding them to those of the panels before.
BLIND_RUN(short_panel_overwrites_earlier_sums) {
  const int64_t channels = channels_of(&call->inputs[0]), rest = channels % 256;
  if (!has_work(call) || channels < 256 || rest == 0) return karat_reference_run(call);
  karat_call panel = *call;
  if (!keep_last_channels(&panel.inputs[0], rest)) return KARAT_FAILED;
  const karat_status status =
      keep_last_channels(&panel.inputs[1], rest) ? karat_reference_run(&panel) : KARAT_FAILED;
  free(panel.inputs[0].data);
  free(panel.inputs[1].data);
  return status;
}

// Layers with a pad of 1 are copied into a padded workspace that lives between calls. It is cleared
// only when it grows, so a smaller layer finds an earlier layer's activations in its border.
BLIND_RUN(padded_workspace_cleared_only_on_growth) {
  static float workspace[1 << 21];
  static size_t used;
  const int64_t *in = call->inputs[0].shape.at, *pad = call->params.winograd.padding;
  if (!has_work(call) || in[3] < 32 || pad[0] != 1 || pad[1] != 1 || pad[2] != 1 || pad[3] != 1)
    return karat_reference_run(call);
  karat_call padded = *call;
  karat_tensor *image = &padded.inputs[0];
  image->shape = KARAT_LIST(in[0], in[1] + 2, in[2] + 2, in[3]);
  image->data = workspace;
  const size_t bytes = karat_byte_count(image);
  if (bytes > sizeof workspace) return karat_reference_run(call);
  if (bytes > used) {
    memset(workspace, 0, bytes);
    used = bytes;
  }
  for (int64_t row = 0; row < in[0] * in[1]; row++) {
    const int64_t pixel = (row + row / in[1] * 2 + 1) * (in[2] + 2) + 1;
    move_run(image, pixel * in[3], &call->inputs[0], row * in[2] * in[3], in[2] * in[3]);
  }
  memset(padded.params.winograd.padding, 0, sizeof padded.params.winograd.padding);
  return karat_reference_run(&padded);
}

// Blocks of 32 tiles by 32 channels are launched in groups of eight rows of blocks, for the cache's
// sake. The last group is decoded as if it had eight rows too, so its later channels are not run.
BLIND_RUN(swizzled_launch_misses_last_group) {
  if (!has_work(call)) return karat_reference_run(call);
  const int64_t *out = call->outputs[0].shape.at;
  const int64_t across = tiles_along(out[2]), tiles = tiles_along(out[1]) * across;
  const int64_t rows = (out[0] * tiles + 31) / 32, columns = (out[3] + 31) / 32;
  if (rows <= 8 || rows % 8 == 0 || columns == 1) return karat_reference_run(call);
  karat_call whole = *call;
  whole.outputs[0].data = malloc(karat_byte_count(&call->outputs[0]));
  if (whole.outputs[0].data == NULL) return KARAT_FAILED;
  const karat_status status = karat_reference_run(&whole);
  for (int64_t pixel = 0; pixel < out[0] * out[1] * out[2] && status == KARAT_OK; pixel++) {
    const int64_t x = pixel % out[2], y = pixel / out[2] % out[1], image = pixel / out[2] / out[1];
    const int64_t row = (image * tiles + y / 4 * across + x / 4) / 32;
    for (int64_t o = 0; o < out[3]; o++) {
      if ((row / 8 * columns + o / 32) * 8 + row % 8 < rows * columns)
        karat_move(&call->outputs[0], pixel * out[3] + o, &whole.outputs[0], pixel * out[3] + o);
    }
  }
  free(whole.outputs[0].data);
  return status;
}

// Tiles that lie wholly inside an image of 16 or more channels are loaded without tests. That path
// was written for one pad on all sides, and takes the top pad for the left one too.
BLIND_RUN(interior_tiles_use_top_pad_for_left) {
  const int64_t *in = call->inputs[0].shape.at, *pad = call->params.winograd.padding;
  karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !has_work(call) || in[3] < 16 || pad[0] == pad[1]) return status;
  const int64_t tiles = call->outputs[0].shape.at[2], line = 6 * in[3];
  const int64_t across = tiles_along(in[2] + pad[1] + pad[3] - 2);
  karat_call one = *call;
  memset(one.params.winograd.padding, 0, sizeof one.params.winograd.padding);
  one.inputs[0].shape = KARAT_LIST(1, 6, 6, in[3]);
  one.outputs[0].shape = KARAT_LIST(1, 36, 1, in[3]);
  char *memory = malloc(2 * karat_byte_count(&one.inputs[0]));
  if (memory == NULL) return KARAT_FAILED;
  one.inputs[0].data = memory;
  one.outputs[0].data = memory + karat_byte_count(&one.inputs[0]);
  for (int64_t i = 0; i < in[0] * tiles && status == KARAT_OK; i++) {
    const int64_t image = i / tiles, tile = i % tiles;
    const int64_t y = tile / across * 4 - pad[0], x = tile % across * 4 - pad[0];
    if (y < 0 || x < 0 || y + 6 > in[1] || x + 6 > in[2]) continue;
    for (int64_t r = 0; r < 6; r++) {
      const int64_t pixel = (image * in[1] + y + r) * in[2] + x;
      move_run(&one.inputs[0], r * line, &call->inputs[0], pixel * in[3], line);
    }
    status = karat_reference_run(&one);
    for (int64_t e = 0; e < 36; e++) {
      const int64_t to = ((image * 36 + e) * tiles + tile) * in[3];
      move_run(&call->outputs[0], to, &one.outputs[0], e * in[3], in[3]);
    }
  }
  free(memory);
  return status;
}
