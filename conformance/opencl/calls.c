#include "conformance/opencl/calls.h"

#include <glib.h>

#include "karat/reference.h"
#include "reference/plan.h"

static void describe(karat_call *call, int64_t scale) {
  karat_tensor *inputs = call->inputs;
  switch (call->op) {
    case KARAT_RANDOM_BITS:
      call->params.random = (karat_random_params){.dtype = KARAT_U32, .shape = KARAT_LIST(37)};
      karat_describe(&inputs[0], KARAT_U64, KARAT_LIST(1));
      karat_describe(&inputs[1], KARAT_U64, KARAT_LIST(2));
      break;
    case KARAT_SLICE:
      call->params.slice = (karat_slice_params){KARAT_LIST(1, 2), KARAT_LIST(2, 3), 64};
      karat_describe(&inputs[0], KARAT_F32, KARAT_LIST(4, 7));
      break;
    case KARAT_SPARSE_TO_DENSE:
    case KARAT_SPARSE_REORDER:
      call->params.sparse = (karat_sparse_params){KARAT_LIST(5, 5), KARAT_LIST(0, 1), false};
      karat_describe(&inputs[0], KARAT_I64, KARAT_LIST(19 * scale, 2));
      karat_describe(&inputs[1], KARAT_F32, KARAT_LIST(19 * scale));
      karat_describe(&inputs[2], KARAT_F32, (karat_list){0});
      break;
    case KARAT_MAX_POOL2D:
      for (int axis = 0; axis < 2; axis++)
        call->params.pool.kernel[axis] = call->params.pool.stride[axis] = 2;
      karat_describe(&inputs[0], KARAT_F32, KARAT_LIST(1, 2, 4, 6));
      break;
    case KARAT_WINOGRAD_FILTER:
      karat_describe(&inputs[0], KARAT_F32, KARAT_LIST(6 * scale, 3, 3, 5));
      break;
    case KARAT_MATMUL:  // Five axes of batches, of which no two neighbours are broadcast alike.
      karat_describe(&inputs[0], KARAT_F32, KARAT_LIST(2, 3, 1, 2, 1, 3, 5));
      karat_describe(&inputs[1], KARAT_F32, KARAT_LIST(2, 1, 2, 1, 3, 5, 4));
      for (int i = 2; i < 5; i++) karat_omit_input(call, i);
      break;
    case KARAT_ATTENTION:  // A step of decoding, with three blocks of keys and with sinks.
      call->params.attention.scale = 0.5;
      karat_describe(&inputs[0], KARAT_F32, KARAT_LIST(scale, 2, 1, 5));
      karat_describe(&inputs[1], KARAT_F32, KARAT_LIST(scale, 1, 300, 5));
      karat_describe(&inputs[2], KARAT_F32, KARAT_LIST(scale, 1, 300, 9));
      for (int i = 3; i < 5; i++) karat_omit_input(call, i);
      karat_describe(karat_input(call, 5), KARAT_F32, KARAT_LIST(2));
      break;
    default:  // Six tiles an image.
      g_assert_cmpint(call->op, ==, KARAT_WINOGRAD_CONV2D);
      call->params.winograd = (karat_winograd_params){.padding = {1, 1, 1, 1}};
      karat_describe(&inputs[0], KARAT_F32, KARAT_LIST(2 * scale, 7, 10, 5));
      karat_describe(&inputs[1], KARAT_F32, KARAT_LIST(6, 3, 3, 5));
      karat_describe(&inputs[2], KARAT_F32, KARAT_LIST(6));
  }
}

static void allocate(karat_tensor *tensor) {
  tensor->buffer = karat_opencl_memory.allocate(karat_byte_count(tensor));
  g_assert_nonnull(tensor->buffer);
}

static void fill(karat_tensor *tensor, GRand *random) {
  tensor->data = g_malloc(karat_byte_count(tensor));
  for (int64_t i = 0; i < karat_element_count(tensor); i++) {
    if (tensor->dtype == KARAT_F32) {
      ((float *)tensor->data)[i] = (float)g_rand_double_range(random, -1, 1);
    } else {
      ((int64_t *)tensor->data)[i] = g_rand_int_range(random, 0, 5);
    }
  }
  allocate(tensor);
  g_assert_true(karat_opencl_memory.upload(tensor->buffer, tensor->data, karat_byte_count(tensor)));
}

karat_call karat_sample_call(karat_op op) { return karat_scaled_call(op, 1); }

karat_call karat_scaled_call(karat_op op, int64_t scale) {
  karat_call call;
  karat_call_init(&call, op);
  describe(&call, scale);
  g_assert_cmpint(karat_plan(&call), ==, KARAT_OK);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int i = 0; i < karat_ops[op].input_count; i++) {
    if (karat_has_input(&call, i)) fill(karat_input(&call, i), random);
  }
  for (int i = 0; i < karat_ops[op].required_outputs; i++) allocate(&call.outputs[i]);
  karat_describe(&call.scratch, KARAT_U8, KARAT_LIST((int64_t)karat_opencl_scratch_bytes(&call)));
  allocate(&call.scratch);
  return call;
}

void karat_sample_free(karat_call *call) {
  for (int i = 0; i < KARAT_MAX_INPUTS; i++) {
    const karat_tensor *input = karat_input(call, i);
    g_free(input->data);
    if (input->buffer) karat_opencl_memory.release(input->buffer);
  }
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) {
    if (call->outputs[i].buffer) karat_opencl_memory.release(call->outputs[i].buffer);
  }
  karat_opencl_memory.release(call->scratch.buffer);
}

void karat_assert_exact(karat_call *call, karat_status (*run)(karat_call *)) {
  const int count = karat_ops[call->op].required_outputs;
  karat_call expected = *call;
  for (int i = 0; i < count; i++) {
    const size_t bytes = karat_byte_count(&call->outputs[i]);
    expected.outputs[i].data = memset(g_malloc(bytes), 0xff, bytes);
    g_assert_true(
        karat_opencl_memory.upload(call->outputs[i].buffer, expected.outputs[i].data, bytes));
  }
  g_assert_cmpint(karat_reference_run(&expected), ==, KARAT_OK);
  if (run(call) != KARAT_OK) g_error("%s", call->note);
  for (int i = 0; i < count; i++) {
    const size_t bytes = karat_byte_count(&call->outputs[i]);
    g_autofree void *got = g_malloc(bytes);
    g_assert_true(karat_opencl_memory.download(got, call->outputs[i].buffer, bytes));
    g_assert_cmpmem(got, bytes, expected.outputs[i].data, bytes);
    g_free(expected.outputs[i].data);
  }
}
