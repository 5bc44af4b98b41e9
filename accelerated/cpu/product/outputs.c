// write_outputs() of matrices.h.
#include "accelerated/cpu/kernels.h"
#include "accelerated/cpu/product/matrices.h"

#define CHUNK 256  // Columns.

static float scale_at_line(const epilogue *of, int64_t line) {
  if (!of->scales) return 1;
  const int64_t count = of->scales->shape.at[0];
  return ((const float *)of->scales->data)[count == 1 ? 0 : line % count];
}

static float bias_at_line(const epilogue *of, karat_dtype type, int64_t line) {
  float value = 0;
  if (of->bias) widen_line(type, of->bias + bytes_of(type, line), 1, &value);
  return value;
}

void write_outputs(const matrices *job, const output_block *block, float *sums, int64_t pitch) {
  const karat_dtype type = job->call->outputs[0].dtype,
                    bias_type = type == KARAT_I32 ? KARAT_F32 : type;
  const bool whole = job->integers && !job->block;
  const char *bias = job->columns.bias;
  const karat_tensor *of_columns = job->columns.scales;
  const float *scales = of_columns && of_columns->shape.at[0] > 1 ? of_columns->data : NULL;
  const floats only_scale = splat(scale_at_line(&job->columns, 0));
  floats addends[CHUNK / LANES];
  for (int64_t done = 0; done < block->count[1]; done += CHUNK) {
    const int64_t first = block->first[1] + done, count = smaller(CHUNK, block->count[1] - done);
    addends[(count - 1) / LANES] = splat(0);
    if (bias) widen_line(bias_type, bias + bytes_of(type, first), count, (float *)addends);
    for (int64_t row = 0; row < block->count[0]; row++) {
      float *line = sums + row * pitch + done;
      const float row_scale = scale_at_line(&job->rows, block->first[0] + row);
      const floats only_addend = splat(bias_at_line(&job->rows, type, block->first[0] + row));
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
