#include "conformance/worker/execute.h"

#include <errno.h>
#include <string.h>

#include "conformance/worker/job.h"
#include "conformance/worker/link.h"
#include "conformance/worker/mode.h"
#include "conformance/worker/slot.h"
#include "conformance/worker/threads.h"
#include "reference/plan.h"

enum { FIRST_OUTPUT = KARAT_MAX_INPUTS, SCRATCH = FIRST_OUTPUT + KARAT_MAX_TENSORS, SLOT_COUNT };

static karat_slot slots[SLOT_COUNT];
static karat_bytes report_frame, result_frames[2];
static karat_tensor held[KARAT_MAX_TENSORS];
static karat_placement_report from_earlier_call;

void karat_explain_access(const void *address, karat_placement_report *report) {
  for (int i = 0; i < SLOT_COUNT && !karat_slot_explain(&slots[i], address, report); i++) continue;
}

// Why the earlier call failed, if it did. That may have lost the device, and is then the real
// cause.
static char earlier_failure[KARAT_TEXT_SIZE];

static bool restated, in_earlier_call;

void karat_restate_outputs(void) { restated = true; }
bool karat_is_earlier_call(void) { return in_earlier_call; }

static bool is_in_place(const karat_job *work, const karat_placement *placement) {
  return placement->in_place && work->kernel->in_place && work->sound &&
         karat_ops[work->call->op].in_place;
}

static const char *place(const karat_job *work, const karat_placement *placement, int index,
                         karat_tensor *tensor) {
  const karat_op_info *op = &karat_ops[work->call->op];
  karat_slot *slot = &slots[index];
  size_t alignment = karat_dtype_size(tensor->dtype);
  slot->contents = NULL;
  slot->source = NULL;
  slot->initial =
      index == FIRST_OUTPUT && is_in_place(work, placement) ? work->call->inputs[0].data : NULL;
  slot->seed = work->kernel->strided && work->sound && index != SCRATCH ? placement->strides : 0;
  slot->number = index;
  if (index == SCRATCH) {
    slot->name = "scratch";
    alignment = 64;
  } else if (index >= FIRST_OUTPUT) {
    slot->name = op->outputs[index - FIRST_OUTPUT];
    slot->offset = placement->output_offsets[index - FIRST_OUTPUT];
  } else {
    slot->name = op->inputs[index];
    slot->offset = placement->input_offsets[index];
    slot->contents = karat_input(work->call, index)->data;
    if (!slot->contents) slot->source = &work->request->sources[index];
  }
  slot->alignment = work->kernel->alignment > alignment ? work->kernel->alignment : alignment;
  slot->overread = work->kernel->overread_bytes;
  slot->memory = work->memory;
  return karat_slot_place(slot, placement, tensor);
}

static const int64_t *strides_of(int index) {
  return slots[index].strided ? slots[index].strides.of : NULL;
}

static bool have_equal_bytes(const karat_tensor *a, const karat_tensor *b) {
  return a->data && b->data && karat_byte_count(a) == karat_byte_count(b) &&
         memcmp(a->data, b->data, karat_byte_count(a)) == 0;
}

// Makes the port's copy of the call. Returns what went wrong, or NULL.
static const char *place_all(const karat_job *work, const karat_placement *placement,
                             int output_count, karat_call *call) {
  *call = work->planned;
  call->threads = placement->threads;
  call->thread_order = placement->thread_order;
  call->timed = placement->timed;
  karat_threads_use(call->threads);
  const char *trouble = NULL;
  const bool in_place = is_in_place(work, placement);
  for (int i = in_place; !trouble && i < karat_ops[call->op].input_count; i++) {
    karat_input(call, i)->data = NULL;
    if (!karat_has_input(call, i)) continue;
    trouble = place(work, placement, i, karat_input(call, i));
    call->input_strides[i] = strides_of(i);
  }
  for (int i = 0; !trouble && i < output_count; i++) {
    trouble = place(work, placement, FIRST_OUTPUT + i, &call->outputs[i]);
    call->output_strides[i] = strides_of(FIRST_OUTPUT + i);
  }
  if (in_place) call->inputs[0] = call->outputs[0];
  const int shared = placement->shared_input;
  if (shared &&
      have_equal_bytes(karat_input(work->call, shared - 1), karat_input(work->call, shared)))
    karat_input(call, shared)->data = karat_input(call, shared - 1)->data;
  if (trouble || !work->kernel->scratch_bytes) return trouble;
  karat_describe(&call->scratch, KARAT_U8, KARAT_LIST((int64_t)work->kernel->scratch_bytes(call)));
  return place(work, placement, SCRATCH, &call->scratch);
}

static void run(const karat_job *work, const karat_placement *placement, karat_result *result,
                karat_placement_report *report) {
  const karat_op_info *op = &karat_ops[work->call->op];
  const int output_count = placement->optional_outputs ? work->output_count : op->required_outputs;
  karat_call call;
  const char *trouble = place_all(work, placement, output_count, &call);

  restated = false;
  errno = 0;
  karat_status status = trouble ? KARAT_FAILED : work->kernel->run(&call);
  if (status == KARAT_FAILED && errno == ENOMEM && !call.note[0])
    karat_refuse(&call, status, "out of memory");
  karat_mode_check(report);
  for (int i = 0; i < SLOT_COUNT; i++) {
    const char *later = karat_slot_collect(&slots[i], report);
    if (!trouble && status != KARAT_FAILED) trouble = later;  // The kernel's own reason says more.
  }
  const bool too_small = work->huge && trouble == karat_device_is_full;
  if (trouble && earlier_failure[0]) trouble = earlier_failure;
  if (trouble)
    status = karat_refuse(&call, too_small ? KARAT_UNSUPPORTED : KARAT_FAILED, "%s", trouble);

  if (status == KARAT_OK && call.view >= 0 && call.input_strides[0])
    status = karat_refuse(&call, KARAT_UNSUPPORTED, "a view of a strided input cannot be judged");
  karat_take_answer(result, &call, status);
  if (call.path) strncpy(report->path, call.path, sizeof report->path - 1);
  if (result->status != KARAT_OK) return;
  karat_take_shapes(result, work, output_count);
  if (restated) {
    memcpy(result->outputs, call.outputs, sizeof result->outputs);
    for (int i = 0; i < KARAT_MAX_TENSORS; i++) result->outputs[i].data = NULL;
    return;
  }
  for (int i = 0; i < output_count && work->sound && call.view < 0; i++) {
    karat_tensor *output = &result->outputs[i];
    if (work->request->held[i]) {
      held[i] = *output;
      output = &held[i];
    }
    output->data = karat_slot_elements(&slots[FIRST_OUTPUT + i]);
  }
}

static void send_answer(int index, const karat_result *result,
                        const karat_placement_report *report) {
  karat_bytes *frame = &result_frames[index % 2];
  const karat_bytes *previous = &result_frames[1 - index % 2];
  karat_put_result(frame, result);
  if (index == 0 || frame->size != previous->size ||
      memcmp(frame->data, previous->data, frame->size) != 0) {
    karat_link_send(frame);
  }
  karat_put_placement_report(&report_frame, KARAT_FRAME_PLACEMENT_REPORT, report);
  karat_link_send(&report_frame);
}

static void forget_last_call(void) {
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) held[i].data = NULL;
  for (int i = 0; i < SLOT_COUNT; i++) karat_slot_shrink(&slots[i]);
}

void karat_execute_earlier_call(const karat_kernel *kernel, const karat_memory *memory,
                                const karat_request *request) {
  karat_job work = {.kernel = kernel, .memory = memory, .request = request, .call = &request->call};
  karat_result result;
  forget_last_call();
  in_earlier_call = true;
  if (karat_plan_job(&work, &result))
    run(&work, &request->placements.at[0], &result, &from_earlier_call);
  in_earlier_call = false;
  if (result.status == KARAT_FAILED) memcpy(earlier_failure, result.note, sizeof earlier_failure);
  from_earlier_call.path[0] = '\0';
}

void karat_execute(const karat_kernel *kernel, const karat_memory *memory,
                   const karat_request *request) {
  karat_job work = {.kernel = kernel, .memory = memory, .request = request, .call = &request->call};
  karat_result result;
  karat_placement_report report = from_earlier_call;
  from_earlier_call = (karat_placement_report){0};
  forget_last_call();
  const bool runnable = karat_plan_job(&work, &result);
  karat_mode_check(&report);
  for (int i = 0; !report.last; i++) {
    report.path[0] = '\0';
    if (runnable) run(&work, &request->placements.at[i], &result, &report);
    report.last = !runnable || i == request->placements.count - 1 ||
                  report.seen[0].breach != KARAT_NO_BREACH || result.status == KARAT_FAILED;
    send_answer(i, &result, &report);
  }
  earlier_failure[0] = '\0';
}

karat_step karat_stage_call(const karat_kernel *kernel, const karat_memory *memory,
                            const karat_request *request, karat_call *call) {
  karat_job work = {.kernel = kernel, .memory = memory, .request = request, .call = &request->call};
  karat_result result;
  forget_last_call();
  if (karat_plan_job(&work, &result))
    return place_all(&work, request->placements.at, karat_ops[request->call.op].required_outputs,
                     call)
               ? NULL
               : kernel->run;
  *call = work.planned;
  call->view = KARAT_COPY;
  for (int i = 0; i < KARAT_MAX_INPUTS; i++) karat_input(call, i)->data = NULL;
  return result.status == KARAT_OK && result.view >= 0 ? kernel->plan : NULL;
}

const karat_tensor *karat_held_output(int index) { return &held[index]; }
