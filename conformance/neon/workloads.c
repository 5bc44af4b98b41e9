// The sizes are small, since every instruction is traced. That counts against the port, whose fixed
// costs and borders weigh more than they would on a network's tensors.
#include "conformance/neon/workloads.h"

#include "reference/plan.h"

#define LIST(...)                                                       \
  {                                                                     \
    sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), { __VA_ARGS__ } \
  }
#define FILL .shape = LIST(4096)
#define WINDOW(format, side, step, pad) \
  .params.pool = {                      \
      {side, side}, {step, step}, {1, 1}, {pad, pad, pad, pad}, .layout = KARAT_##format}
#define PLANES(side, step, pad) .shape = LIST(1, 4, 48, 48), WINDOW(NCHW, side, step, pad)
#define PIXELS(side, step, pad) .shape = LIST(1, 16, 16, 32), WINDOW(NHWC, side, step, pad)
#define GLOBAL(format, ...) .shape = LIST(__VA_ARGS__), WINDOW(format, 7, 1, 0)
#define PADDED(mode) .params.winograd = {KARAT_PRECISION_##mode, .padding = {1, 1, 1, 1}}
#define SIZED(mode) .params.winograd = {KARAT_PRECISION_##mode, .size = {16, 16}}
#define STEPPED(step) \
  .params.strided_slice = {LIST(0, 0), LIST(0, 0), LIST(1, step), .begin_mask = 3, .end_mask = 3}
#define OF(type, ...) \
  { KARAT_##type, LIST(__VA_ARGS__) }
#define CONV(count) .params.conv = {{1, 1}, {1, 1}, {1, 1, 1, 1}, count, .layout = KARAT_NHWC}
#define SCALED .params.attention = {.scale = 0.125, .k_scale = 1, .v_scale = 1}

const karat_workload karat_workloads[] = {
    {KARAT_PHILOX_BLOCK, KARAT_U32, "", .shape = LIST(1024, 2)},
    {KARAT_RANDOM_BITS, KARAT_U32, "", FILL},
    {KARAT_RANDOM_INT, KARAT_I32, "", FILL, .params.random.maxval = 1000},
    {KARAT_RANDOM_INT, KARAT_I64, "", FILL, .params.random.maxval = 1000},
    {KARAT_RANDOM_UNIFORM, KARAT_F32, "", FILL},
    {KARAT_RANDOM_UNIFORM, KARAT_F16, "", FILL},
    {KARAT_RANDOM_NORMAL, KARAT_F32, "", FILL},
    {KARAT_RANDOM_NORMAL, KARAT_F64, "", FILL},
    {KARAT_RANDOM_TRUNCATED_NORMAL, KARAT_F32, "", FILL},

    {KARAT_SLICE, KARAT_F32, "60 of 64 columns", LIST(64, 64),
     .params.slice = {LIST(0, 1), .size = LIST(-1, 60)}},
    {KARAT_STRIDED_SLICE, KARAT_F32, "columns reversed", LIST(16, 256), STEPPED(-1)},
    {KARAT_STRIDED_SLICE, KARAT_U8, "every third column", LIST(16, 768), STEPPED(3)},

    {KARAT_SPARSE_VALIDATE, KARAT_I64, "rank 1", LIST(100000), .entries = 4096},
    {KARAT_SPARSE_VALIDATE, KARAT_I64, "rank 2", LIST(1000, 100), .entries = 4096},
    {KARAT_SPARSE_VALIDATE, KARAT_I64, "rank 2, an extent of 2^40", LIST(INT64_C(1) << 40, 100),
     .entries = 4096},
    {KARAT_SPARSE_VALIDATE, KARAT_I64, "rank 4", LIST(100, 10, 10, 10), .entries = 4096},
    {KARAT_SPARSE_TO_DENSE, KARAT_F32, "a seventh full", LIST(72, 100), .entries = 1024},
    {KARAT_SPARSE_REORDER, KARAT_F32, "rank 2, shuffled", LIST(72, 100), .entries = 1024,
     .shuffled = true},

    {KARAT_MAX_POOL2D, KARAT_F32, "NCHW 2x2", PLANES(2, 2, 0)},
    {KARAT_MAX_POOL2D, KARAT_F32, "NCHW 2x2, with indices", PLANES(2, 2, 0), .indices = true},
    {KARAT_MAX_POOL2D, KARAT_F32, "NCHW 3x3, stride 2, padded", PLANES(3, 2, 1)},
    {KARAT_MAX_POOL2D, KARAT_F32, "NCHW global 7x7", GLOBAL(NCHW, 1, 128, 7, 7)},
    {KARAT_MAX_POOL2D, KARAT_F32, "NHWC 2x2", PIXELS(2, 2, 0)},
    {KARAT_MAX_POOL2D, KARAT_F16, "NHWC 3x3, stride 2, padded", PIXELS(3, 2, 1)},
    {KARAT_AVG_POOL2D, KARAT_F32, "NCHW 4x4", PLANES(4, 4, 0)},
    {KARAT_AVG_POOL2D, KARAT_F32, "NCHW 3x3, stride 1, padded", PLANES(3, 1, 1)},
    {KARAT_AVG_POOL2D, KARAT_F32, "NCHW 3x3, stride 3", PLANES(3, 3, 0)},
    {KARAT_AVG_POOL2D, KARAT_F32, "NCHW global 7x7", GLOBAL(NCHW, 1, 128, 7, 7)},
    {KARAT_AVG_POOL2D, KARAT_F32, "NHWC global 7x7", GLOBAL(NHWC, 1, 7, 7, 128)},
    {KARAT_AVG_POOL2D, KARAT_BF16, "NHWC 2x2", PIXELS(2, 2, 0)},

    {KARAT_WINOGRAD_INPUT, KARAT_F32, "16 channels", LIST(1, 16, 16, 16), PADDED(F32)},
    {KARAT_WINOGRAD_INPUT, KARAT_F32, "3 channels", LIST(1, 16, 16, 3), PADDED(F32)},
    {KARAT_WINOGRAD_INPUT, KARAT_F16, "16 channels", LIST(1, 8, 8, 16), PADDED(F16)},
    {KARAT_WINOGRAD_FILTER, KARAT_F32, "16 channels", .shape = LIST(16, 3, 3, 16)},
    {KARAT_WINOGRAD_OUTPUT, KARAT_F32, "16 channels", LIST(1, 36, 16, 16), SIZED(F32)},
    {KARAT_WINOGRAD_OUTPUT, KARAT_F16, "16 channels", LIST(1, 36, 16, 16), SIZED(F16)},
    {KARAT_WINOGRAD_CONV2D, KARAT_F32, "32 channels", LIST(1, 16, 16, 32), PADDED(F32)},
    {KARAT_WINOGRAD_CONV2D, KARAT_F16, "16 channels, f32_f16", LIST(1, 8, 8, 16), PADDED(F32_F16)},
    {KARAT_WINOGRAD_CONV2D, KARAT_F16, "16 channels", LIST(1, 8, 8, 16), PADDED(F16)},

    {KARAT_RMS_NORM, KARAT_F32, "rows of 512", LIST(8, 512), .others = {OF(F32, 512)}},
    {KARAT_LAYER_NORM, KARAT_BF16, "rows of 512", LIST(8, 512),
     .others = {OF(BF16, 512), OF(BF16, 512)}},
    {KARAT_SOFTMAX, KARAT_F32, "rows of 512", LIST(4, 512), .params.softmax.scale = 1},
    {KARAT_ACTIVATION, KARAT_F32, "gelu", LIST(2048), .params.activation = {KARAT_GELU}},
    {KARAT_ACTIVATION, KARAT_F16, "silu with up", LIST(2048), .params.activation = {KARAT_SILU},
     .others = {OF(F16, 2048)}},
    {KARAT_ROPE, KARAT_F32, "heads of 128", LIST(1, 4, 8, 128),
     .others = {OF(F32, 8, 64), OF(F32, 8, 64), OF(I32, 1, 8)}},

    {KARAT_CAST, KARAT_F32, "to bf16", LIST(4096), .params.quant.dtype = KARAT_BF16},
    {KARAT_CAST, KARAT_F32, "to f8_e4m3", LIST(2048), .params.quant.dtype = KARAT_F8_E4M3},
    {KARAT_QUANTIZE, KARAT_F32, "q8_0", LIST(2, 1024), .params.quant.format = KARAT_Q8_0},
    {KARAT_DEQUANTIZE, KARAT_U8, "q4_0", LIST(2, 1024), .params.quant.format = KARAT_Q4_0,
     .others = {OF(F16, 2, 64)}},

    {KARAT_MATMUL, KARAT_F32, "32 rows, k = 64", LIST(32, 64), .others = {OF(F32, 64, 32)}},
    {KARAT_MATMUL, KARAT_F16, "1 row, k = 256", LIST(1, 256), .params.matmul.transpose_b = true,
     .others = {OF(F16, 32, 256)}},
    {KARAT_MATMUL, KARAT_I8, "32 rows, k = 128", LIST(32, 128),
     .params.matmul = {KARAT_I32, .transpose_b = true}, .others = {OF(I8, 32, 128)}},
    {KARAT_QUANTIZED_MATMUL, KARAT_I8, "1 row by q4_0, k = 256", LIST(1, 256),
     .params.matmul.format = KARAT_Q4_0,
     .others = {OF(U8, 32, 128), OF(F16, 32, 8), [3] = OF(F16, 1, 8)}},
    {KARAT_CONV2D, KARAT_F32, "NHWC 3x3, 16 channels", LIST(1, 8, 8, 16), CONV(1),
     .others = {OF(F32, 16, 3, 3, 16)}},
    {KARAT_CONV2D, KARAT_F32, "NHWC 3x3, depthwise", LIST(1, 6, 6, 16), CONV(16),
     .others = {OF(F32, 16, 3, 3, 1)}},
    {KARAT_QUANTIZED_CONV2D, KARAT_I8, "NHWC 3x3, 16 channels", LIST(1, 8, 8, 16), CONV(1),
     .others = {OF(I8, 16, 3, 3, 16), OF(F32, 16)}},

    {KARAT_ATTENTION, KARAT_F32, "32 queries and keys", LIST(1, 1, 32, 32), SCALED,
     .others = {OF(F32, 1, 1, 32, 32), OF(F32, 1, 1, 32, 32)}},
    {KARAT_PAGED_ATTENTION, KARAT_F16, "1 query, 128 keys", LIST(1, 2, 32), SCALED,
     .others = {OF(F16, 8, 16, 1, 32), OF(F16, 8, 16, 1, 32), OF(I32, 1, 8), OF(I32, 2),
                OF(I32, 1)}},
};

const size_t karat_workload_count = sizeof karat_workloads / sizeof *karat_workloads;

static void describe_sparse(const karat_workload *work, karat_call *call) {
  karat_sparse_params *params = &call->params.sparse;
  *params = (karat_sparse_params){work->shape, {.length = work->shape.length}, true};
  for (int64_t dim = 0; dim < work->shape.length; dim++) params->order.at[dim] = dim;
  karat_describe(&call->inputs[0], KARAT_I64, KARAT_LIST(work->entries, work->shape.length));
  karat_describe(&call->inputs[1], work->dtype, KARAT_LIST(work->entries));
  karat_describe(&call->inputs[2], work->dtype, (karat_list){0});
}

static void describe_others(const karat_workload *work, karat_call *call) {
  for (int i = 1; i < karat_ops[work->op].input_count; i++) {
    if (i > (int)(sizeof work->others / sizeof *work->others) ||
        work->others[i - 1].shape.length == 0) {
      karat_omit_input(call, i);
    } else {
      karat_describe(karat_input(call, i), work->others[i - 1].dtype, work->others[i - 1].shape);
    }
  }
}

void karat_workload_describe(const karat_workload *work, karat_call *call) {
  karat_call_init(call, work->op);
  call->params = work->params;
  karat_describe(&call->inputs[0], work->dtype, work->shape);
  const int64_t channels = work->shape.at[3];
  if (work->op == KARAT_PHILOX_BLOCK) {
    karat_describe(&call->inputs[1], KARAT_U32, KARAT_LIST(work->shape.at[0], 4));
  } else if (karat_ops[work->op].family == KARAT_FAMILY_RANDOM) {
    call->params.random.dtype = work->dtype;
    call->params.random.shape = work->shape;
    karat_describe(&call->inputs[0], KARAT_U64, KARAT_LIST(1));
    karat_describe(&call->inputs[1], KARAT_U64, KARAT_LIST(2));
  } else if (karat_ops[work->op].family == KARAT_FAMILY_SPARSE) {
    describe_sparse(work, call);
  } else if (work->op == KARAT_WINOGRAD_OUTPUT) {
    karat_describe(&call->inputs[1], work->dtype, KARAT_LIST(channels));
  } else if (work->op == KARAT_WINOGRAD_CONV2D) {
    karat_describe(&call->inputs[1], work->dtype, KARAT_LIST(channels, 3, 3, channels));
    karat_describe(&call->inputs[2], work->dtype, KARAT_LIST(channels));
  } else if (karat_ops[work->op].family >= KARAT_FAMILY_NORM) {
    describe_others(work, call);
  }
}

// Every seventh position. 389 is odd, so it permutes a number of entries that is a power of two.
static void fill_indices(const karat_workload *work, int64_t *indices) {
  const int64_t rank = work->shape.length;
  for (int64_t row = 0; row < work->entries; row++) {
    int64_t position = 7 * (work->shuffled ? row * 389 % work->entries : row);
    for (int64_t dim = rank - 1; dim >= 0; position /= work->shape.at[dim--])
      indices[row * rank + dim] = position % work->shape.at[dim];
  }
}

// Each 16 bits get a random sign and fraction under an exponent near 0. So they are finite and
// normal as f16, as bf16 and as the upper half of an f32.
static void fill_bits(karat_tensor *tensor, uint64_t seed) {
  uint64_t *words = tensor->data;
  for (size_t i = 0, count = (karat_byte_count(tensor) + 7) / 8; i < count; i++) {
    seed = seed * UINT64_C(6364136223846793005) + 1;  // Knuth's multiplier.
    words[i] = ((seed ^ seed >> 32) & UINT64_C(0x87ff87ff87ff87ff)) | UINT64_C(0x3800380038003800);
  }
}

void karat_workload_fill(const karat_workload *work, karat_call *call) {
  for (int i = 0; i < karat_ops[work->op].input_count; i++) {
    karat_tensor *input = karat_input(call, i);
    fill_bits(input, i + 1);
    // Positions, pages and the starts of queries count up.
    for (int32_t at = 0; input->dtype == KARAT_I32 && at < karat_element_count(input); at++)
      ((int32_t *)input->data)[at] = at;
  }
  if (work->op == KARAT_PAGED_ATTENTION)
    *(int32_t *)karat_input(call, 5)->data =
        (int32_t)(call->inputs[1].shape.at[0] * call->inputs[1].shape.at[1]);
  if (work->entries > 0) fill_indices(work, call->inputs[0].data);
}
