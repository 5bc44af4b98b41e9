#include "conformance/bench/calls.h"

#include <glib.h>
#include <string.h>

#include "conformance/cases/values.h"
#include "reference/plan.h"

#define PERIOD 65521                 // Of the data. A prime, so that no pitch is a multiple of it.
#define SHUFFLE INT64_C(2654435761)  // A prime, so that its multiples meet every remainder.
#define EXTENT 4096                  // Of each dimension of a sparse tensor but the first.

karat_call karat_fill_call(karat_op op, karat_dtype dtype, int64_t count) {
  karat_call call;
  karat_call_init(&call, op);
  call.params.random =
      (karat_random_params){dtype, KARAT_LIST(count), 0, op == KARAT_RANDOM_INT ? 1000 : 0};
  karat_describe(&call.inputs[0], KARAT_U64, KARAT_LIST(1));
  karat_describe(&call.inputs[1], KARAT_U64, KARAT_LIST(2));
  return call;
}

karat_call karat_rows_call(int64_t rows, int64_t width, int64_t begin, int64_t size) {
  karat_call call;
  karat_call_init(&call, KARAT_SLICE);
  karat_describe(&call.inputs[0], KARAT_F32, KARAT_LIST(rows, width));
  call.params.slice.begin = KARAT_LIST(0, begin);
  call.params.slice.size = KARAT_LIST(rows, size);
  return call;
}

karat_call karat_sparse_call(karat_op op, int64_t rank, int64_t entries) {
  karat_call call;
  karat_call_init(&call, op);
  karat_sparse_params *params = &call.params.sparse;
  params->shape =
      rank == 2 ? KARAT_LIST(3 * entries / EXTENT + 1, EXTENT) : KARAT_LIST(8, EXTENT, EXTENT);
  if (op != KARAT_SPARSE_TO_DENSE)
    params->order = rank == 2 ? KARAT_LIST(0, 1) : KARAT_LIST(0, 1, 2);
  params->validate_indices = false;
  karat_describe(&call.inputs[0], KARAT_I64, KARAT_LIST(entries, rank));
  karat_describe(&call.inputs[1], KARAT_F32, KARAT_LIST(entries));
  karat_describe(&call.inputs[2], KARAT_F32, (karat_list){0});
  return call;
}

karat_call karat_pool_call(const karat_pool_layer *layer, karat_dtype dtype, karat_layout layout,
                           int64_t batch) {
  const int64_t c = layer->channels, side = layer->side, pad = layer->pad;
  karat_call call;
  karat_call_init(&call, layer->op);
  call.params.pool = (karat_pool_params){{layer->kernel, layer->kernel},
                                         {layer->stride, layer->stride},
                                         {1, 1},
                                         {pad, pad, pad, pad},
                                         .layout = layout};
  karat_describe(
      &call.inputs[0], dtype,
      layout == KARAT_NCHW ? KARAT_LIST(batch, c, side, side) : KARAT_LIST(batch, side, side, c));
  return call;
}

karat_call karat_winograd_call(karat_op op, karat_dtype dtype, int64_t count, int64_t side,
                               int64_t channels) {
  karat_call call;
  karat_call_init(&call, op);
  karat_winograd_params *params = &call.params.winograd;
  params->precision = dtype == KARAT_F32 ? KARAT_PRECISION_F32 : KARAT_PRECISION_F32_F16;
  if (op == KARAT_WINOGRAD_FILTER) {
    karat_describe(&call.inputs[0], dtype, KARAT_LIST(count, 3, 3, channels));
  } else if (op == KARAT_WINOGRAD_OUTPUT) {
    const int64_t across = karat_divide_up(side, 4);
    params->size[0] = params->size[1] = side;
    karat_describe(&call.inputs[0], dtype, KARAT_LIST(count, 36, across * across, channels));
    karat_describe(&call.inputs[1], dtype, KARAT_LIST(channels));
  } else {
    for (int i = 0; i < 4; i++) params->padding[i] = 1;
    karat_describe(&call.inputs[0], dtype, KARAT_LIST(count, side, side, channels));
    karat_describe(&call.inputs[1], dtype, KARAT_LIST(channels, 3, 3, channels));
    karat_describe(&call.inputs[2], dtype, KARAT_LIST(channels));
  }
  return call;
}

// Every third position: in order for validation, each once for reorder, and else any of them.
static void fill_indices(const karat_call *call, karat_tensor *indices, karat_rng *rng) {
  const int64_t entries = indices->shape.at[0], rank = indices->shape.at[1];
  int64_t *coordinates = indices->data;
  for (int64_t row = 0; row < entries; row++) {
    int64_t position = 3 * (call->op == KARAT_SPARSE_VALIDATE  ? row
                            : call->op == KARAT_SPARSE_REORDER ? row * SHUFFLE % entries
                                                               : karat_rng_below(rng, entries));
    for (int64_t dim = rank - 1; dim > 0; dim--, position /= EXTENT)
      coordinates[row * rank + dim] = position % EXTENT;
    coordinates[row * rank] = position;
  }
}

void karat_fill_workload(const karat_call *call, int input, karat_tensor *tensor) {
  karat_rng rng = karat_rng_from(karat_ops[call->op].inputs[input]);
  if (tensor->dtype == KARAT_I64) {
    fill_indices(call, tensor, &rng);
    return;
  }
  karat_tensor period = *tensor;
  period.shape = KARAT_LIST(MIN(PERIOD, karat_element_count(tensor)));
  if (karat_ops[call->op].family == KARAT_FAMILY_RANDOM) {
    karat_fill_bits(&period, &rng);
  } else {
    karat_fill_pattern(&period, KARAT_BELL, &rng);
  }
  const size_t step = karat_byte_count(&period), bytes = karat_byte_count(tensor);
  for (size_t at = step; at < bytes; at += step)
    memcpy((char *)tensor->data + at, tensor->data, MIN(step, bytes - at));
}

size_t karat_bytes_read(const karat_call *call) {
  const karat_op_info *op = &karat_ops[call->op];
  if (op->family == KARAT_FAMILY_SLICE) return karat_bytes_written(call);
  size_t bytes = 0;
  for (int i = 0; op->type_input >= 0 && i < op->input_count; i++)
    bytes += karat_byte_count(&call->inputs[i]);
  return bytes;
}

size_t karat_bytes_written(const karat_call *call) {
  size_t bytes = 0;
  for (int i = 0; i < karat_ops[call->op].required_outputs; i++)
    bytes += karat_byte_count(&call->outputs[i]);
  return bytes;
}
