// rms_norm and layer_norm. The first pass brings a row into the cache for the others.
#include "accelerated/cpu/kernels.h"
#include "accelerated/cpu/rows/groups.h"
#include "reference/plan.h"

typedef struct norm {
  const char *weight, *bias;  // Or NULL.
  bool centred;
  int64_t ahead;  // From a row to the one that takes its place next, in bytes.
} norm;

SPECIALISED void add_elements(group each, const char *row, floats parts[PARTS]) {
  floats x[PARTS];
  load_group(each, row, x);
  UNROLLED for (int i = 0; i < PARTS; i++) parts[i] += x[i];
}

SPECIALISED void add_squares(group each, const char *row, bool centred, float mean,
                             floats parts[PARTS]) {
  floats x[PARTS];
  load_group(each, row, x);
  if (centred) {
    UNROLLED for (int i = 0; i < PARTS; i++) x[i] -= mean;
    fill_group(each, 0, x);
  }
  UNROLLED for (int i = 0; i < PARTS; i++) parts[i] = fused(x[i], x[i], parts[i]);
}

// NORM-3 and NORM-6.
SPECIALISED void write_group(group each, norm job, const char *row, float mean, float scale,
                             char *output) {
  floats x[PARTS], weights[PARTS], biases[PARTS];
  clear_group(weights), clear_group(biases);
  prefetch_group(each, row, job.ahead);
  load_group(each, row, x);
  UNROLLED for (int i = 0; i < PARTS; i++) x[i] = (job.centred ? x[i] - mean : x[i]) * scale;
  if (job.weight) load_group(each, job.weight, weights);
  if (job.bias) load_group(each, job.bias, biases);
  UNROLLED for (int i = 0; i < PARTS; i++) {
    if (job.weight) x[i] = job.bias ? fused(x[i], weights[i], biases[i]) : x[i] * weights[i];
    if (!job.weight && job.bias) x[i] += biases[i];
  }
  store_group(each, output, x);
}

SPECIALISED void normalise(karat_dtype dtype, bool centred, const karat_call *call, int64_t first,
                           int64_t end) {
  const int64_t length = karat_from_end(call->inputs, 1), pitch = length * size_of(dtype),
                together = rows_together(length);
  // With two passes over short rows, the CPU's own prefetching is the faster.
  const norm job = {optional_data(call, 1), centred ? optional_data(call, 2) : NULL, centred,
                    centred || together == 1 ? together * pitch : 0};
  const float epsilon = (float)call->params.norm.epsilon;
  for (; first < end; first += together) {
    const int64_t count = smaller(together, end - first);
    const char *input = (const char *)call->inputs[0].data + first * pitch;
    char *output = (char *)call->outputs[0].data + first * pitch;
    float means[ROWS_TOGETHER] = {0}, scales[ROWS_TOGETHER];
    for (int64_t row = 0; centred && row < count; row++) {
      floats parts[PARTS];
      clear_group(parts);
      FOR_GROUPS(dtype, length, add_elements, input + row * pitch, parts);
      means[row] = add_parts(dtype, parts) / (float)length;
    }
    for (int64_t row = 0; row < count; row++) {
      floats parts[PARTS];
      clear_group(parts);
      FOR_GROUPS(dtype, length, add_squares, input + row * pitch, centred, means[row], parts);
      scales[row] = 1 / square_root(add_parts(dtype, parts) / (float)length + epsilon);
    }
    for (int64_t row = 0; row < count; row++) {
      const float mean = means[row], scale = scales[row];
      FOR_GROUPS(dtype, length, write_group, job, input + row * pitch, mean, scale,
                 output + row * pitch);
    }
  }
}

static void normalise_rows(const void *shared, int64_t first, int64_t end, int thread) {
  (void)thread;
  const karat_call *call = shared;
  if (call->op == KARAT_LAYER_NORM) {
    WITH_FLOAT_TYPE(call->inputs[0].dtype, normalise, true, call, first, end);
  } else {
    WITH_FLOAT_TYPE(call->inputs[0].dtype, normalise, false, call, first, end);
  }
}

karat_status ISA(karat_cpu_norm)(karat_call *call) {
  const int64_t count = karat_element_count(call->inputs);
  call->path = count ? "rows" : "empty";
  if (count)
    karat_cpu_share(call, count / karat_from_end(call->inputs, 1), 8.0 * (double)count,
                    normalise_rows, call);
  return KARAT_OK;
}
