#include "conformance/worker/execute.h"

#include <signal.h>
#include <string.h>

#include "conformance/worker/link.h"
#include "conformance/worker/slot.h"
#include "reference/plan.h"

// A port may accept in `plan` a call that it refuses in `run`. It gets the chance, up to this size.
#define MAX_BYTES_FOR_A_BAD_CALL (64 << 20)

enum { FIRST_OUTPUT = KARAT_MAX_TENSORS, SCRATCH = 2 * KARAT_MAX_TENSORS, SLOT_COUNT };

static karat_slot slots[SLOT_COUNT];
static karat_bytes pass_frame, result_frames[2];

// The fault is the kernel's own and the process is about to end, so formatting text is safe enough.
// The frame's buffer is already allocated.
static void on_fault(int number, siginfo_t *info, void *context) {
  (void)context;
  karat_pass pass = {0};
  for (int i = 0; i < SLOT_COUNT; i++) {
    if (!karat_slot_explain(&slots[i], info->si_addr, &pass)) continue;
    karat_put_pass(&pass_frame, KARAT_FRAME_FAULT, &pass);
    karat_link_send(&pass_frame);
    break;
  }
  (void)raise(number);
}

void karat_watch_guards(void) {
  struct sigaction action = {.sa_sigaction = on_fault,
                             .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND)};
  if (!karat_bytes_resize(&pass_frame, 0) || sigaction(SIGSEGV, &action, NULL) != 0) {
    karat_worker_die("cannot watch the guard pages");
  }
}

// One call's progress. The port gets only copies of it, since it may scribble on them.
typedef struct job {
  const karat_kernel *kernel;
  const karat_memory *memory;
  const karat_call *call;  // As the driver sent it.
  karat_call planned;
  bool sound;  // The spec accepts its parameters.
  int output_count;
} job;

static void take_answer(karat_result *result, karat_call *call, karat_status status) {
  if (status < 0 || status >= KARAT_STATUS_COUNT) {
    status =
        karat_refuse(call, KARAT_FAILED, "the kernel returned the unknown status %d", (int)status);
  }
  *result = (karat_result){.status = status, .error_index = call->error_index, .view = call->view};
  if (status != KARAT_OK) memcpy(result->note, call->note, sizeof result->note);
}

static void take_shapes(karat_result *result, const job *work, int count) {
  result->output_count = count;
  memcpy(result->outputs, work->planned.outputs, sizeof result->outputs);
}

// Lets the port plan, given the spec's own plan. Returns whether there is anything to run.
static bool plan_with_port(job *work, karat_result *result) {
  karat_call call = *work->call;
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) {
    call.inputs[i].data = NULL;
    if (!work->sound) work->planned.outputs[i].dtype = karat_call_type(work->call);
    call.outputs[i].dtype = work->planned.outputs[i].dtype;
  }
  karat_status status = work->kernel->plan(&call);
  bool runnable = call.view < 0;
  for (int i = 0; status == KARAT_OK && i < work->output_count; i++) {
    const karat_list *shape = &call.outputs[i].shape;
    karat_tensor *output = &work->planned.outputs[i];
    if (shape->length < 0 || shape->length > KARAT_MAX_RANK) {
      status = karat_refuse(&call, KARAT_FAILED, "`plan` gave an output the rank %" PRId64,
                            shape->length);
      break;
    }
    if (work->sound && !karat_lists_equal(shape, &output->shape)) runnable = false;
    output->shape = *shape;
    if (!work->sound && (!karat_tensor_fits(output) ||
                         karat_element_count(output) > MAX_BYTES_FOR_A_BAD_CALL / 8)) {
      runnable = false;
    }
  }
  work->planned.view = call.view;
  work->planned.path = call.path;
  take_answer(result, &call, status);
  if (status == KARAT_OK) take_shapes(result, work, work->output_count);
  return status == KARAT_OK && runnable;
}

// Returns whether there is anything to run. If not, `result` is the answer.
static bool plan(job *work, karat_result *result) {
  const karat_op_info *op = &karat_ops[work->call->op];
  work->planned = *work->call;
  work->sound = karat_plan(&work->planned) == KARAT_OK;
  work->planned.note[0] = '\0';
  work->planned.error_index = 0;
  if (!work->kernel) {
    *result = (karat_result){.status = KARAT_UNSUPPORTED};
    return false;
  }
  work->output_count = work->kernel->optional_outputs ? op->output_count : op->required_outputs;
  if (work->kernel->plan) return plan_with_port(work, result);
  work->planned.view = KARAT_VIEW_UNSTATED;
  *result = (karat_result){.status = KARAT_UNSUPPORTED,
                           .note = "the kernel has no `plan`, so it refuses no parameters itself"};
  return work->sound;
}

static const char *place(const job *work, const karat_placement *placement, int index,
                         karat_tensor *tensor) {
  const karat_op_info *op = &karat_ops[work->call->op];
  karat_slot *slot = &slots[index];
  size_t alignment = karat_dtype_size(tensor->dtype);
  slot->contents = NULL;
  if (index == SCRATCH) {
    slot->name = "scratch";
    alignment = 64;
  } else if (index >= FIRST_OUTPUT) {
    slot->name = op->outputs[index - FIRST_OUTPUT];
    slot->offset = placement->output_offsets[index - FIRST_OUTPUT];
  } else {
    slot->name = op->inputs[index];
    slot->offset = placement->input_offsets[index];
    slot->contents = work->call->inputs[index].data;
  }
  slot->alignment = work->kernel->alignment > alignment ? work->kernel->alignment : alignment;
  slot->overread = work->kernel->overread_bytes;
  slot->memory = work->memory;
  return karat_slot_place(slot, placement, tensor);
}

static void run(const job *work, const karat_placement *placement, karat_result *result,
                karat_pass *pass) {
  const karat_op_info *op = &karat_ops[work->call->op];
  const int output_count = placement->optional_outputs ? work->output_count : op->required_outputs;
  karat_call call = work->planned;
  const char *trouble = NULL;
  for (int i = 0; !trouble && i < op->input_count; i++)
    trouble = place(work, placement, i, &call.inputs[i]);
  for (int i = 0; !trouble && i < output_count; i++)
    trouble = place(work, placement, FIRST_OUTPUT + i, &call.outputs[i]);
  if (!trouble && work->kernel->scratch_bytes) {
    karat_describe(&call.scratch, KARAT_U8,
                   KARAT_LIST((int64_t)work->kernel->scratch_bytes(&call)));
    trouble = place(work, placement, SCRATCH, &call.scratch);
  }

  karat_status status = trouble ? KARAT_FAILED : work->kernel->run(&call);
  for (int i = 0; i < SLOT_COUNT; i++) {
    const char *later = karat_slot_collect(&slots[i], pass);
    if (!trouble && status != KARAT_FAILED) trouble = later;  // The kernel's own reason says more.
  }
  if (trouble) status = karat_refuse(&call, KARAT_FAILED, "%s", trouble);

  take_answer(result, &call, status);
  if (call.path) strncpy(pass->path, call.path, sizeof pass->path - 1);
  if (result->status != KARAT_OK) return;
  take_shapes(result, work, output_count);
  for (int i = 0; i < output_count && work->sound && call.view < 0; i++) {
    result->outputs[i].data = karat_slot_data(&slots[FIRST_OUTPUT + i]);
  }
}

static void send_answer(int index, const karat_result *result, const karat_pass *pass) {
  karat_bytes *frame = &result_frames[index % 2];
  const karat_bytes *previous = &result_frames[1 - index % 2];
  karat_put_result(frame, result);
  if (index == 0 || frame->size != previous->size ||
      memcmp(frame->data, previous->data, frame->size) != 0) {
    karat_link_send(frame);
  }
  karat_put_pass(&pass_frame, KARAT_FRAME_PASS, pass);
  karat_link_send(&pass_frame);
}

void karat_execute(const karat_kernel *kernel, const karat_memory *memory, const karat_call *call,
                   const karat_placements *placements) {
  job work = {.kernel = kernel, .memory = memory, .call = call};
  karat_result result;
  if (!plan(&work, &result)) {
    send_answer(0, &result, &(karat_pass){.last = true});
    return;
  }
  for (int i = 0; i < placements->count; i++) {
    karat_pass pass = {0};
    run(&work, &placements->at[i], &result, &pass);
    pass.last = i == placements->count - 1 || pass.breach != KARAT_NO_BREACH ||
                result.status == KARAT_FAILED;
    send_answer(i, &result, &pass);
    if (pass.last) return;
  }
}
