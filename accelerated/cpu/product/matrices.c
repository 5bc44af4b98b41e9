// matmul, quantized_matmul, and a conv2d that is a product: which method a call gets, and which
// thread gets each block.
#include "accelerated/cpu/product/matrices.h"

#include "accelerated/cpu/kernels.h"
#include "reference/plan.h"

static stack stack_of(const karat_tensor *tensor) {
  return (stack){tensor->shape.at, tensor->shape.length - 2};
}

static void describe_matmul(matrices *job) {
  const karat_tensor *a = &job->call->inputs[0], *b = &job->call->inputs[1];
  const karat_matmul_params *params = &job->call->params.matmul;
  const int64_t m = karat_from_end(job->call->outputs, 2),
                n = karat_from_end(job->call->outputs, 1);
  job->depth = karat_from_end(a, 1 + params->transpose_a);
  job->batches = karat_element_count(job->call->outputs) / m / n;
  job->a = (operand){a->dtype, a->data, m, .across = params->transpose_a && m > 1};
  job->b = (operand){b->dtype, b->data, n, .across = !params->transpose_b && n > 1};
  job->integers = b->dtype == KARAT_I8;
  job->rows.scales = optional_input(job->call, 3);
  job->columns = (epilogue){optional_input(job->call, 4), optional_data(job->call, 2)};
  // Batches that share one `b` are more rows.
  if (!job->a.across && job->depth > 0 && karat_element_count(b) == n * job->depth) {
    job->a.lines *= job->batches, job->batches = 1;
    return;
  }
  job->stacks[0] = stack_of(a);
  job->stacks[1] = stack_of(b);
  job->stacks[2] = stack_of(job->call->outputs);
}

static void describe_quantized(matrices *job) {
  const karat_call *call = job->call;
  const karat_block_format format = call->params.matmul.format;
  const bool codes = karat_has_input(call, 4);
  job->block = karat_blocks_of(format)->length;
  job->depth = call->inputs[2].shape.at[1] * job->block;
  job->batches = 1;
  job->a = (operand){codes ? type_of_codes(karat_format_of_a(call)) : call->inputs[0].dtype,
                     call->inputs[0].data, call->outputs[0].shape.at[0],
                     .scales = optional_input(call, 4)};
  job->b = (operand){type_of_codes(format), call->inputs[1].data, call->outputs[0].shape.at[1],
                     .scales = &call->inputs[2]};
  job->integers = codes && (format == KARAT_Q8_0 || format == KARAT_Q4_0);
  job->rows.scales = optional_input(call, 3);
}

// The filters are `a`, and each image is a `b`.
static void describe_pointwise(matrices *job) {
  const karat_tensor *images = &job->call->inputs[0], *filters = &job->call->inputs[1];
  job->depth = images->shape.at[1];
  job->batches = images->shape.at[0];
  job->a = (operand){filters->dtype, filters->data, filters->shape.at[0], .across = false};
  job->b = (operand){images->dtype, images->data,
                     karat_from_end(images, 1) * karat_from_end(images, 2), .across = true};
  job->rows.bias = optional_data(job->call, 2);
  job->stacks[1] = job->stacks[2] = (stack){images->shape.at, 1};
}

static void cut(matrices *job, int axis, int64_t blocks) {
  const int64_t lines = axis ? job->b.lines : job->a.lines;
  job->size[axis] = round_up(karat_divide_up(lines, greater(blocks, 1)), job->how->unit[axis]);
  job->blocks[axis] = karat_divide_up(lines, job->size[axis]);
}

static int64_t items_of(const matrices *job) {
  return job->batches * job->blocks[0] * job->blocks[1];
}

// `how` is NULL if the output is empty.
static matrices matrices_of(const karat_call *call) {
  matrices job = {.call = call};
  if (karat_element_count(call->outputs) == 0) return job;
  if (call->op == KARAT_MATMUL) describe_matmul(&job);
  if (call->op == KARAT_QUANTIZED_MATMUL) describe_quantized(&job);
  if (call->op == KARAT_CONV2D) describe_pointwise(&job);
  job.how = method_for_few_rows(&job);
  if (!job.how) job.how = &in_tiles;
  job.bytes = (double)job.batches * (double)job.b.lines * (8 + (double)job.depth) *
              (2 + 0.5 * (double)job.a.lines);
  job.threads = karat_cpu_threads_for(call, INT32_MAX, job.bytes);
  cut(&job, 0, karat_divide_up(job.a.lines, job.how->most[0]));
  cut(&job, 1, karat_divide_up(job.b.lines, job.how->most[1]));
  if (items_of(&job) % job.threads != 0 && items_of(&job) < 16 * (int64_t)job.threads) {
    const int axis = job.b.lines >= job.a.lines || job.how != &in_tiles;
    cut(&job, axis, round_up(job.blocks[axis], job.threads));
  }
  job.threads = (int)smaller(job.threads, items_of(&job));
  job.thread_bytes = job.how->lay_out(&job);
  return job;
}

// PROD-1: which of an operand's matrices a batch of the output takes.
static const char *matrix_of(const matrices *job, int side, int64_t batch) {
  const operand *of = side ? &job->b : &job->a;
  const stack *own = &job->stacks[side], *all = &job->stacks[2];
  int64_t index = 0, pitch = of->lines * job->depth;
  for (int64_t place = 1; place <= own->rank; place++) {
    const int64_t extent = own->extents[own->rank - place];
    index += batch % extent * pitch;
    pitch *= extent;
    batch /= all->extents[all->rank - place];
  }
  return of->data + bytes_of(of->type, index);
}

static void multiply_blocks(const void *shared, int64_t first, int64_t end, int thread) {
  const matrices *job = shared;
  output_block block = {.a = job->a,
                        .b = job->b,
                        .scratch = (char *)job->call->scratch.data + thread * job->thread_bytes};
  for (int64_t item = first; item < end; item++) {
    block.first[1] = item % job->blocks[1] * job->size[1];
    block.count[1] = smaller(job->size[1], job->b.lines - block.first[1]);
    block.new_rows = item == first || block.first[1] == 0;
    if (block.new_rows) {
      block.batch = item / job->blocks[1] / job->blocks[0];
      block.first[0] = item / job->blocks[1] % job->blocks[0] * job->size[0];
      block.count[0] = smaller(job->size[0], job->a.lines - block.first[0]);
      block.a.data = matrix_of(job, 0, block.batch);
      block.b.data = matrix_of(job, 1, block.batch);
    }
    job->how->multiply(job, &block);
  }
}

size_t ISA(karat_cpu_matmul_scratch)(const karat_call *call) {
  const matrices job = matrices_of(call);
  return (size_t)(job.threads * job.thread_bytes);
}

karat_status ISA(karat_cpu_matmul)(karat_call *call) {
  const matrices job = matrices_of(call);
  call->path = job.how ? job.how->path : "empty";
  karat_cpu_divide(job.threads, items_of(&job), job.bytes, multiply_blocks, &job);
  return KARAT_OK;
}
