// matmul and quantized_matmul, as the kernels for products take them.
#include "accelerated/opencl/codes.h"
#include "accelerated/opencl/families.h"
#include "accelerated/opencl/product.h"
#include "reference/plan.h"

static karat_factor matrix_of(int64_t type, int64_t lines, int64_t depth, bool along_depth) {
  return (karat_factor){.type = type,
                        .lines = lines,
                        .line_pitch = along_depth ? depth : 1,
                        .term_pitch = along_depth ? 1 : lines};
}

static karat_epilogue epilogue_of(const karat_tensor *output) {
  const int64_t rows = karat_from_end(output, 2), columns = karat_from_end(output, 1);
  return (karat_epilogue){.type = output->dtype,
                          .bias_type = output->dtype,
                          .batch_pitch = rows * columns,
                          .row_pitch = columns,
                          .column_pitch = 1,
                          .area = karat_divisor_of((uint64_t)rows)};
}

// PROD-5.
static karat_status multiply_blocks(karat_call *call) {
  const karat_block_format format = call->params.matmul.format;
  const karat_blocks *blocks = karat_blocks_of(format);
  const karat_tensor *output = &call->outputs[0];
  const int64_t depth = call->inputs[1].shape.at[1] * blocks->per_byte;
  const int64_t a_type = karat_has_input(call, 4) ? karat_type_of_codes(karat_format_of_a(call))
                                                  : call->inputs[0].dtype;
  karat_product_arguments p = {
      .a = matrix_of(a_type, karat_from_end(output, 2), depth, true),
      .b = matrix_of(karat_type_of_codes(format), karat_from_end(output, 1), depth, true),
      .depth = depth,
      .bytes = a_type == KARAT_I8 || a_type == KARAT_Q4,
      .block_length = blocks->length,
      .scales_type = blocks->scales,
      .out = epilogue_of(output)};
  p.a.offset = p.a.type == KARAT_Q4 ? 8 : 0;
  p.b.offset = p.b.type == KARAT_Q4 ? 8 : 0;
  karat_launch launch = karat_opencl_product_launch(call);
  launch.tensors[KARAT_PRODUCT_B_BLOCK_SCALES] = karat_input_address(call, 2);
  launch.tensors[KARAT_PRODUCT_ROW_SCALES] = karat_input_address(call, 3);
  launch.tensors[KARAT_PRODUCT_A_BLOCK_SCALES] = karat_input_address(call, 4);
  return karat_opencl_multiply(call, p, launch);
}

// The dimensions of the batches, innermost first. Neighbours that are broadcast alike are one.
typedef struct batch_axes {
  int count;
  karat_batch_axis at[KARAT_MAX_RANK];
} batch_axes;

static batch_axes batches_of(const karat_call *call, const karat_product_arguments *p) {
  batch_axes axes = {0};
  int64_t a_pitch = p->a.lines * p->depth, b_pitch = p->b.lines * p->depth;
  for (int64_t place = 3; place <= call->outputs[0].shape.length; place++) {
    const int64_t extent = karat_from_end(&call->outputs[0], place);
    if (extent == 1) continue;
    const int64_t in_a = karat_from_end(&call->inputs[0], place),
                  in_b = karat_from_end(&call->inputs[1], place);
    const karat_batch_axis next = {karat_divisor_of((uint64_t)extent), in_a == 1 ? 0 : a_pitch,
                                   in_b == 1 ? 0 : b_pitch};
    karat_batch_axis *last = axes.count > 0 ? &axes.at[axes.count - 1] : NULL;
    if (last && !last->a_pitch == !next.a_pitch && !last->b_pitch == !next.b_pitch) {
      last->extent = karat_divisor_of(last->extent.value * next.extent.value);
    } else {
      axes.at[axes.count++] = next;
    }
    a_pitch *= in_a;
    b_pitch *= in_b;
  }
  return axes;
}

static karat_address address_of_element(const karat_tensor *tensor, int64_t element) {
  return karat_address_in(tensor, element * (int64_t)karat_dtype_size(tensor->dtype));
}

// The kernels follow the innermost axes. Each index of any others is a launch.
static karat_status multiply_batches(karat_call *call, karat_product_arguments p,
                                     karat_launch launch) {
  const batch_axes axes = batches_of(call, &p);
  int64_t per_launch = p.out.batch_pitch;
  for (int i = 0; i < axes.count && i < KARAT_BATCH_AXES; i++) {
    p.batches[i] = axes.at[i];
    per_launch *= (int64_t)axes.at[i].extent.value;
  }
  const int64_t launches = karat_element_count(&call->outputs[0]) / per_launch;
  karat_status status = KARAT_OK;
  for (int64_t number = 0; number < launches && status == KARAT_OK; number++) {
    int64_t a = 0, b = 0, rest = number;
    for (int i = KARAT_BATCH_AXES; i < axes.count; i++) {
      const int64_t extent = (int64_t)axes.at[i].extent.value;
      a += rest % extent * axes.at[i].a_pitch;
      b += rest % extent * axes.at[i].b_pitch;
      rest /= extent;
    }
    launch.tensors[KARAT_PRODUCT_A] = address_of_element(&call->inputs[0], a);
    launch.tensors[KARAT_PRODUCT_B] = address_of_element(&call->inputs[1], b);
    launch.tensors[KARAT_PRODUCT_OUTPUT] = address_of_element(call->outputs, number * per_launch);
    status = karat_opencl_multiply(call, p, launch);
  }
  return status;
}

karat_status karat_opencl_enqueue_matmul(karat_call *call) {
  if (call->op == KARAT_QUANTIZED_MATMUL) return multiply_blocks(call);
  const karat_matmul_params *params = &call->params.matmul;
  const karat_tensor *a = &call->inputs[0], *b = &call->inputs[1], *output = &call->outputs[0];
  const int64_t depth = karat_from_end(a, 1 + params->transpose_a);
  karat_product_arguments p = {
      .a = matrix_of(a->dtype, karat_from_end(output, 2), depth, !params->transpose_a),
      .b = matrix_of(b->dtype, karat_from_end(output, 1), depth, params->transpose_b),
      .depth = depth,
      .bytes = b->dtype == KARAT_I8,
      .out = epilogue_of(output)};
  // Less 128, a u8 is an i8 whose zero point is -128.
  if (a->dtype == KARAT_U8) p.a.offset = p.a.zero_point = 0x80;
  p.out.row_scale_pitch = karat_element_count(karat_input(call, 3)) > 1;
  p.out.column_scale_pitch = karat_element_count(karat_input(call, 4)) > 1;

  karat_launch launch = karat_opencl_product_launch(call);
  launch.tensors[KARAT_PRODUCT_BIAS] = karat_input_address(call, 2);
  launch.tensors[KARAT_PRODUCT_ROW_SCALES] = karat_input_address(call, 3);
  launch.tensors[KARAT_PRODUCT_COLUMN_SCALES] = karat_input_address(call, 4);
  return multiply_batches(call, p, launch);
}
