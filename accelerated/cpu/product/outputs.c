// write_outputs() of matrices.h.
#include "accelerated/cpu/kernels.h"
#include "accelerated/cpu/product/matrices.h"

#define CHUNK 256  // Columns.

// One of matmul's scales, or quantized_matmul's tensor_scale as the first.
static float scale_of(const karat_call *call, int input, int64_t line) {
  if (call->op == KARAT_CONV2D || !karat_has_input(call, input)) return 1;
  const karat_tensor *scales = karat_input(call, input);
  return ((const float *)scales->data)[scales->shape.at[0] == 1 ? 0 : line % scales->shape.at[0]];
}

// A convolution has a bias for each row.
static float row_bias(const karat_call *call, int64_t row) {
  const char *bias = call->op == KARAT_CONV2D ? optional_data(call, 2) : NULL;
  const karat_dtype type = call->outputs[0].dtype;
  float value = 0;
  if (bias) widen_line(type, bias + bytes_of(type, row), 1, &value);
  return value;
}

void write_outputs(const matrices *job, const output_block *block, float *sums, int64_t pitch) {
  const karat_call *call = job->call;
  const karat_dtype type = call->outputs[0].dtype, bias_type = type == KARAT_I32 ? KARAT_F32 : type;
  const bool plain = call->op == KARAT_MATMUL, whole = plain && job->integers;
  const char *bias = plain ? optional_data(call, 2) : NULL;
  const float *scales = plain && karat_has_input(call, 4) && karat_input(call, 4)->shape.at[0] > 1
                            ? optional_data(call, 4)
                            : NULL;
  const floats only_scale = splat(plain ? scale_of(call, 4, 0) : 1);
  floats addends[CHUNK / LANES];
  for (int64_t done = 0; done < block->count[1]; done += CHUNK) {
    const int64_t first = block->first[1] + done, count = smaller(CHUNK, block->count[1] - done);
    addends[(count - 1) / LANES] = splat(0);
    if (bias) widen_line(bias_type, bias + bytes_of(type, first), count, (float *)addends);
    for (int64_t row = 0; row < block->count[0]; row++) {
      float *line = sums + row * pitch + done;
      const float row_scale = scale_of(call, 3, block->first[0] + row);
      const floats only_addend = splat(row_bias(call, block->first[0] + row));
      for (int64_t at = 0; at < count; at += LANES) {
        const floats sum = load(line + at), addend = bias ? addends[at / LANES] : only_addend,
                     scale = scales ? load_some(KARAT_F32, scales + first + at, count - at)
                                    : only_scale;
        store(line + at, type == KARAT_I32
                             ? (floats)((words)sum + (words)addend)
                             : (whole ? to_floats((ints)sum) : sum) * row_scale * scale + addend);
      }
      narrow_line(type, line, count, output_at(job, block->batch, block->first[0] + row, first));
    }
  }
}
