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
  for (int i = 0; i < karat_ops[work->op].input_count; i++) fill_bits(&call->inputs[i], i + 1);
  if (work->entries > 0) fill_indices(work, call->inputs[0].data);
}
