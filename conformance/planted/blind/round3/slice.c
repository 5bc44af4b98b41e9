// Faults of optimised slices.
#include "conformance/planted/blind/blind.h"

// One loop of a copy. Its stride counts bytes of the input.
typedef struct copy_loop {
  int64_t count, stride;
} copy_loop;

// A copy as a kernel plans it: loops, the innermost first, around a run of contiguous bytes.
typedef struct copy_plan {
  const char *input;
  char *output;
  int64_t size, bytes;  // Of an element, and of the output.
  int64_t first;        // The offset in the input of the first run.
  int64_t run, runs;
  int depth;
  copy_loop loops[8];
} copy_plan;

// Drops loops of one turn and merges the others where it can. False if there is nothing to copy.
static bool plan_copy(const karat_call *call, copy_plan *plan) {
  const int64_t size = (int64_t)karat_dtype_size(call->inputs[0].dtype);
  const int64_t bytes = (int64_t)karat_byte_count(&call->outputs[0]);
  if (bytes == 0 || call->view >= 0) return false;
  *plan = (copy_plan){.input = call->inputs[0].data,
                      .output = call->outputs[0].data,
                      .size = size,
                      .bytes = bytes,
                      .run = size};
  const karat_selection selection = karat_blind_selection(call);
  int64_t pitch = size;
  for (int64_t axis = call->inputs[0].shape.length - 1; axis >= 0; axis--) {
    const karat_range range = selection.ranges[axis];
    plan->first += range.start * pitch;
    if (range.count > 1) {
      const int64_t stride = range.step * pitch;
      copy_loop *inner = plan->depth > 0 ? &plan->loops[plan->depth - 1] : NULL;
      if (inner == NULL && stride == plan->run) {
        plan->run *= range.count;
      } else if (inner != NULL && stride == inner->stride * inner->count) {
        inner->count *= range.count;
      } else {
        plan->loops[plan->depth++] = (copy_loop){range.count, stride};
      }
    }
    pitch *= call->inputs[0].shape.at[axis];
  }
  plan->runs = bytes / plan->run;
  return true;
}

// The offset in the input of one run.
static int64_t source_of(const copy_plan *plan, int64_t run) {
  int64_t offset = plan->first;
  for (int i = 0; i < plan->depth; i++) {
    offset += run % plan->loops[i].count * plan->loops[i].stride;
    run /= plan->loops[i].count;
  }
  return offset;
}

// Copies the bytes from `first` up to `end` of one run.
static void copy_part(const copy_plan *plan, int64_t run, int64_t first, int64_t end) {
  memcpy(plan->output + run * plan->run + first, plan->input + source_of(plan, run) + first,
         (size_t)(end - first));
}

// A mirrored line of pixels that fit a lane of 2, 4 or 8 bytes is reversed 64 bytes at a time. The
// shuffle is chosen by the size of an element and not of a pixel, so it reverses the channels too.
BLIND_RUN(mirror_shuffle_reverses_channels_too) {
  copy_plan plan;
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !plan_copy(call, &plan) || plan.depth == 0) return status;
  if (plan.loops[0].stride != -plan.run || plan.run == plan.size || 8 % plan.run != 0)
    return status;
  const int64_t width = plan.loops[0].count, shuffled = width - width % (64 / plan.run);
  for (int64_t pixel = 0; pixel < plan.runs; pixel++) {
    if (pixel % width >= shuffled) continue;
    const char *last = plan.input + source_of(&plan, pixel) + plan.run - plan.size;
    for (int64_t at = 0; at < plan.run; at += plan.size)
      memcpy(plan.output + pixel * plan.run + at, last - at, (size_t)plan.size);
  }
  return status;
}

// Narrow elements are copied as 32-bit words if the run and every stride are whole words. The start
// is converted to words too, but nothing tests that it divides.
BLIND_RUN(word_copy_rounds_its_start_down) {
  copy_plan plan;
  if (!plan_copy(call, &plan) || plan.size >= 4 || plan.run < 64 || plan.run % 4 != 0)
    return karat_reference_run(call);
  for (int i = 0; i < plan.depth; i++) {
    if (plan.loops[i].stride % 4 != 0) return karat_reference_run(call);
  }
  plan.first -= plan.first % 4;
  for (int64_t run = 0; run < plan.runs; run++) copy_part(&plan, run, 0, plan.run);
  return KARAT_OK;
}

// Offsets come from the fast 24-bit multiplication wherever the loops' counts fit in it. The other
// factor must fit as well, and a stride of 16 MiB or more does not.
BLIND_RUN(stride_multiplied_in_24_bits) {
  const int64_t limit = INT64_C(1) << 24;
  copy_plan plan;
  if (!plan_copy(call, &plan)) return karat_reference_run(call);
  bool cut = false;
  for (int i = 0; i < plan.depth; i++) {
    copy_loop *loop = &plan.loops[i];
    if (loop->count >= limit || loop->stride < 0) return karat_reference_run(call);
    cut = cut || loop->stride >= limit;
    loop->stride %= limit;
  }
  if (!cut) return karat_reference_run(call);
  for (int64_t run = 0; run < plan.runs; run++) copy_part(&plan, run, 0, plan.run);
  return KARAT_OK;
}

// A column of narrow elements is gathered 16 at a time, as 32-bit lanes whose upper bytes are then
// dropped. The lane of an element at the end of the input reaches past it.
BLIND_RUN(narrow_column_gathered_as_words) {
  copy_plan plan;
  if (plan_copy(call, &plan) && plan.depth > 0 && plan.size < 4 && plan.run == plan.size &&
      plan.loops[0].stride >= 16) {
    const int64_t count = plan.loops[0].count;
    for (int64_t i = 0; i < plan.runs; i++) {
      if (i % count < count - count % 16) karat_touch(plan.input + source_of(&plan, i), 4);
    }
  }
  return karat_reference_run(call);
}

// The strided path for 16-bit floats shares the loads and stores of the arithmetic kernels, which
// go through f32. The hardware's conversions quieten signalling NaNs, and flush subnormals in bf16.
BLIND_RUN(strided_halves_pass_through_f32) {
  copy_plan plan;
  karat_tensor *output = &call->outputs[0];
  const karat_status status = karat_reference_run(call);
  if (output->dtype != KARAT_F16 && output->dtype != KARAT_BF16) return status;
  if (status != KARAT_OK || !plan_copy(call, &plan) || plan.depth == 0 || plan.run != 2)
    return status;
  const int64_t count = plan.loops[0].count;
  const unsigned infinity = output->dtype == KARAT_F16 ? 0x7c00 : 0x7f80;
  const unsigned quiet = output->dtype == KARAT_F16 ? 0x200 : 0x40;
  uint16_t *values = output->data;
  for (int64_t i = 0; i < plan.runs; i++) {
    if (i % count >= count - count % 32) continue;
    const unsigned magnitude = values[i] & 0x7fffu;
    if (magnitude > infinity) values[i] = (uint16_t)(values[i] | quiet);
    if (output->dtype == KARAT_BF16 && magnitude < 0x80) values[i] &= 0x8000;
  }
  return status;
}

// Rows of up to eight 32-byte vectors are copied without a loop, as four vectors from each end. The
// test counts whole vectors only, so it admits rows of 257 to 287 bytes, whose middle is left out.
BLIND_RUN(two_ended_copy_leaves_middle_gap) {
  copy_plan plan;
  if (!plan_copy(call, &plan) || plan.depth == 0 || plan.run <= 256 || plan.run / 32 > 8)
    return karat_reference_run(call);
  for (int64_t run = 0; run < plan.runs; run++) {
    copy_part(&plan, run, 0, 128);
    copy_part(&plan, run, plan.run - 128, plan.run);
  }
  return KARAT_OK;
}

// A large copy with fewer planes than threads cuts each plane into bands, and rounds their number
// up. Each thread takes just one band, so the bands beyond the number of threads are never copied.
BLIND_RUN(more_bands_than_threads_to_take_them) {
  copy_plan plan;
  if (!plan_copy(call, &plan) || plan.depth < 2 || plan.bytes < 262144)
    return karat_reference_run(call);
  const int64_t threads = karat_thread_count(call), planes = plan.loops[plan.depth - 1].count;
  if (planes >= threads) return karat_reference_run(call);
  const int64_t bands = (threads + planes - 1) / planes, rows = plan.runs / planes;
  for (int64_t thread = 0; thread < threads; thread++) {
    const karat_share band = karat_share_of(thread % bands, bands, rows);
    for (int64_t row = band.first; row < band.end; row++)
      copy_part(&plan, thread / bands * rows + row, 0, plan.run);
  }
  return KARAT_OK;
}

// Short runs are packed into two buffers of 1 MiB in turn, and each is sent while the other fills.
// The wait before a buffer is used again starts one piece late, with `piece > 2` for `piece >= 2`.
// So the third piece overwrites the first before that has been sent.
BLIND_RUN(staging_buffer_refilled_before_sent) {
  const int64_t piece = INT64_C(1) << 20;
  copy_plan plan;
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !plan_copy(call, &plan) || plan.run >= 1024) return status;
  const int64_t third = plan.bytes - 2 * piece;
  if (third > 0)
    memcpy(plan.output, plan.output + 2 * piece, (size_t)(third < piece ? third : piece));
  return status;
}
