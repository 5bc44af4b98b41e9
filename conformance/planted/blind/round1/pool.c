// Faults of optimised pooling kernels.
#include "conformance/planted/blind/blind.h"

typedef struct extents {
  int64_t images, channels, height, width;
  bool channels_last;
} extents;

static extents extents_of(const karat_call *call, const karat_tensor *tensor) {
  const int64_t *at = tensor->shape.at;
  return call->params.pool.layout == KARAT_NHWC ? (extents){at[0], at[3], at[1], at[2], true}
                                                : (extents){at[0], at[1], at[2], at[3], false};
}

// Planes are numbered by image and then by channel, and pixels row by row.
static int64_t index_of(const extents *e, int64_t plane, int64_t pixel) {
  const int64_t area = e->height * e->width;
  if (!e->channels_last) return plane * area + pixel;
  return (plane / e->channels * area + pixel) * e->channels + plane % e->channels;
}

// The fast paths need an input with elements, no dilation, and kernels and strides that fit it.
static bool is_plain(const karat_call *call) {
  const karat_pool_params *p = &call->params.pool;
  const extents in = extents_of(call, &call->inputs[0]);
  return karat_element_count(&call->inputs[0]) > 0 && p->dilation[0] == 1 && p->dilation[1] == 1 &&
         p->kernel[0] <= in.height && p->kernel[1] <= in.width && p->stride[0] <= in.height &&
         p->stride[1] <= in.width;
}

static bool is_global(const karat_call *call) {
  const karat_pool_params *p = &call->params.pool;
  const extents in = extents_of(call, &call->inputs[0]), out = extents_of(call, &call->outputs[0]);
  return is_plain(call) && p->kernel[0] == in.height && p->kernel[1] == in.width &&
         out.height == 1 && out.width == 1 &&
         !(p->padding[0] | p->padding[1] | p->padding[2] | p->padding[3]);
}

static float plane_sum(const karat_call *call, int64_t plane, float sum) {
  const extents in = extents_of(call, &call->inputs[0]);
  for (int64_t pixel = 0; pixel < in.height * in.width; pixel++) {
    sum += karat_load(&call->inputs[0], index_of(&in, plane, pixel));
  }
  return sum;
}

// The taps of one output along an axis that lie inside the image, in a plain call.
static karat_share taps_of(const karat_pool_params *p, int64_t output, int axis,
                           const extents *in) {
  const int64_t first = output * p->stride[axis] - p->padding[axis], end = first + p->kernel[axis];
  const int64_t extent = axis == 0 ? in->height : in->width;
  return (karat_share){first < 0 ? 0 : first, end > extent ? extent : end};
}

static float column_sum(const karat_call *call, int64_t plane, karat_share rows, int64_t x) {
  const extents in = extents_of(call, &call->inputs[0]);
  float sum = 0;
  for (int64_t y = rows.first; y < rows.end; y++) {
    sum += karat_load(&call->inputs[0], index_of(&in, plane, y * in.width + x));
  }
  return sum;
}

// A global average of a large plane takes two kernels. The first leaves its f32 sum in the output
// for the second to divide, and in half that overflows from 65,520 on.
BLIND_RUN(global_sum_parked_in_half_output) {
  const extents in = extents_of(call, &call->inputs[0]);
  if (call->inputs[0].dtype != KARAT_F16 || !is_global(call) || in.height * in.width < 1024) {
    return karat_reference_run(call);
  }
  for (int64_t plane = 0; plane < in.images * in.channels; plane++) {
    const float parked = karat_round(KARAT_F16, plane_sum(call, plane, 0));
    karat_store(&call->outputs[0], plane, parked / (float)(in.height * in.width));
  }
  return KARAT_OK;
}

// The 16-bit types track their indices in 16-bit lanes. The test that these fit looks at the area
// of the output instead of that of the input.
BLIND_RUN(index_lanes_sized_by_output_area) {
  const karat_status status = karat_reference_run(call);
  const extents out = extents_of(call, &call->outputs[0]);
  int64_t *indices = call->outputs[1].data;
  if (status != KARAT_OK || !indices || call->inputs[0].dtype == KARAT_F32 || !is_plain(call) ||
      out.height * out.width > 65536) {
    return status;
  }
  const int64_t count = karat_element_count(&call->outputs[0]);
  for (int64_t i = 0; i < count; i++) indices[i] = (uint16_t)indices[i];
  return status;
}

// Wide kernels of stride 1 slide a sum along the row, adding one column and subtracting another.
// The rounding error of a large value stays in the sum after the value has left the window.
BLIND_RUN(sliding_sum_keeps_old_rounding) {
  const karat_pool_params *p = &call->params.pool;
  if (!is_plain(call) || p->kernel[1] < 7 || p->stride[0] != 1 || p->stride[1] != 1) {
    return karat_reference_run(call);
  }
  const extents in = extents_of(call, &call->inputs[0]), out = extents_of(call, &call->outputs[0]);
  if (out.width < 32) return karat_reference_run(call);
  for (int64_t line = 0; line < out.images * out.channels * out.height; line++) {
    const int64_t plane = line / out.height, y = line % out.height;
    const karat_share rows = taps_of(p, y, 0, &in);
    float sum = 0;
    for (int64_t x = 0, first = 0, end = 0; x < out.width; x++) {
      const karat_share columns = taps_of(p, x, 1, &in);
      while (first < columns.first) sum -= column_sum(call, plane, rows, first++);
      while (end < columns.end) sum += column_sum(call, plane, rows, end++);
      const int64_t divisor = p->count_include_pad ? p->kernel[0] * p->kernel[1]
                                                   : (rows.end - rows.first) * (end - first);
      karat_store(&call->outputs[0], index_of(&out, plane, y * out.width + x),
                  sum / (float)divisor);
    }
  }
  return KARAT_OK;
}

// Channels-last images above 2 MiB are pooled in bands of 32 output rows. Each band clips its
// windows at its own first input row, as if the padding lay above every band.
BLIND_RUN(row_band_clips_its_top_halo) {
  karat_status status = karat_reference_run(call);
  const karat_pool_params *p = &call->params.pool;
  const extents in = extents_of(call, &call->inputs[0]), out = extents_of(call, &call->outputs[0]);
  if (!is_plain(call) || !in.channels_last || p->padding[0] == 0 || call->outputs[1].data) {
    return status;
  }
  const int64_t pixel = in.channels * (int64_t)karat_dtype_size(call->inputs[0].dtype);
  if (in.height * in.width * pixel <= 2 << 20) return status;
  for (int64_t line = 0; line < out.images * out.height && status == KARAT_OK; line++) {
    const int64_t y = line % out.height, top = y / 32 * 32 * p->stride[0];
    if (top == 0 || top >= in.height || y * p->stride[0] - p->padding[0] >= top) continue;
    karat_call part = *call;
    part.params.pool.padding[0] -= y * p->stride[0] - top;
    part.inputs[0].shape = KARAT_LIST(1, in.height - top, in.width, in.channels);
    part.outputs[0].shape = KARAT_LIST(1, 1, out.width, in.channels);
    const int64_t first_line = line / out.height * in.height + top;
    part.inputs[0].data = (char *)call->inputs[0].data + first_line * in.width * pixel;
    part.outputs[0].data = (char *)call->outputs[0].data + line * out.width * pixel;
    status = karat_reference_run(&part);
  }
  return status;
}

// The channels-last path keeps its table of tap offsets while the shapes, the kernel and the stride
// stay the same. Padding that has moved to the other side goes unnoticed.
BLIND_RUN(tap_table_cache_ignores_padding) {
  static karat_pool_params kept;
  static karat_list kept_input, kept_output;
  const karat_pool_params *p = &call->params.pool;
  const extents in = extents_of(call, &call->inputs[0]);
  if (!is_plain(call) || !in.channels_last || in.channels < 16 || p->count_include_pad) {
    return karat_reference_run(call);
  }
  if (!karat_lists_equal(&kept_input, &call->inputs[0].shape) ||
      !karat_lists_equal(&kept_output, &call->outputs[0].shape) ||
      memcmp(kept.kernel, p->kernel, sizeof kept.kernel) != 0 ||
      memcmp(kept.stride, p->stride, sizeof kept.stride) != 0) {
    kept = *p;
    kept_input = call->inputs[0].shape;
    kept_output = call->outputs[0].shape;
  }
  karat_call stale = *call;
  stale.params.pool = kept;
  return karat_reference_run(&stale);
}

// The channels-last global average sums 1,024 channels at a time in a buffer. A last, partial block
// that follows a full one finds the buffer uncleared.
BLIND_RUN(last_channel_block_keeps_old_sums) {
  const karat_status status = karat_reference_run(call);
  const extents in = extents_of(call, &call->inputs[0]);
  if (!is_global(call) || !in.channels_last || in.channels < 1024) return status;
  for (int64_t image = 0; image < in.images; image++) {
    for (int64_t channel = in.channels / 1024 * 1024; channel < in.channels; channel++) {
      const int64_t plane = image * in.channels + channel;
      const float sum = plane_sum(call, plane, plane_sum(call, plane - 1024, 0));
      karat_store(&call->outputs[0], plane, sum / (float)(in.height * in.width));
    }
  }
  return status;
}

// The 2x2 path for whole vectors of 16-bit channels takes the maximum of the bits as signed
// integers. That is right unless all four are negative, where it takes the smallest.
BLIND_RUN(packed_maximum_compares_signed_bits) {
  const karat_status status = karat_reference_run(call);
  const karat_pool_params *p = &call->params.pool;
  const extents in = extents_of(call, &call->inputs[0]), out = extents_of(call, &call->outputs[0]);
  if (!is_plain(call) || call->inputs[0].dtype == KARAT_F32 || call->outputs[1].data ||
      !in.channels_last || in.channels % 32 != 0 || p->kernel[0] != 2 || p->kernel[1] != 2) {
    return status;
  }
  const int16_t *input = call->inputs[0].data;
  for (int64_t plane = 0; plane < in.images * in.channels; plane++) {
    for (int64_t pixel = 0; pixel < out.height * out.width; pixel++) {
      const karat_share rows = taps_of(p, pixel / out.width, 0, &in);
      const karat_share columns = taps_of(p, pixel % out.width, 1, &in);
      int16_t best = INT16_MIN;
      for (int64_t y = rows.first; y < rows.end; y++) {
        for (int64_t x = columns.first; x < columns.end; x++) {
          const int16_t bits = input[index_of(&in, plane, y * in.width + x)];
          if (bits > best) best = bits;
        }
      }
      ((int16_t *)call->outputs[0].data)[index_of(&out, plane, pixel)] = best;
    }
  }
  return status;
}

// The channels-first launch has a row of the grid for each plane, and is capped at the device's
// 65,535 rows. The kernel has no loop over the planes beyond them.
BLIND_RUN(plane_grid_capped_without_loop) {
  const extents in = extents_of(call, &call->inputs[0]);
  if (!is_plain(call) || in.channels_last || in.images * in.channels <= 65535) {
    return karat_reference_run(call);
  }
  karat_call part = *call;
  karat_tensor *tensors[] = {&part.inputs[0], &part.outputs[0], &part.outputs[1]};
  for (int i = 0; i < 3; i++) {
    tensors[i]->shape.at[0] = 1;
    tensors[i]->shape.at[1] = 65535;
  }
  return karat_reference_run(&part);
}
