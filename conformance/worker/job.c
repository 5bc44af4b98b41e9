#include "conformance/worker/job.h"

#include <string.h>
#include <unistd.h>

#include "reference/plan.h"

// A port may accept in `plan` a call that it refuses in `run`. It gets the chance, up to this size.
#define MAX_BYTES_FOR_A_BAD_CALL (64 << 20)

void karat_take_answer(karat_result *result, karat_call *call, karat_status status) {
  if (status < 0 || status >= KARAT_STATUS_COUNT) {
    status =
        karat_refuse(call, KARAT_FAILED, "the kernel returned the unknown status %d", (int)status);
  }
  *result = (karat_result){.status = status, .error_index = call->error_index, .view = call->view};
  if (status != KARAT_OK) memcpy(result->note, call->note, sizeof result->note);
}

void karat_take_shapes(karat_result *result, const karat_job *work, int count) {
  result->output_count = count;
  memcpy(result->outputs, work->planned.outputs, sizeof result->outputs);
}

// Lets the port plan, given the spec's own plan. Returns whether there is anything to run.
static bool plan_with_port(karat_job *work, karat_result *result) {
  karat_call call = *work->call;
  for (int i = 0; i < KARAT_MAX_INPUTS; i++) karat_input(&call, i)->data = NULL;
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) {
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
  karat_take_answer(result, &call, status);
  if (status == KARAT_OK) karat_take_shapes(result, work, work->output_count);
  return status == KARAT_OK && runnable;
}

// A machine too small for a huge call has not failed it.
static bool has_room(karat_job *work, karat_result *result) {
  const karat_op_info *op = &karat_ops[work->call->op];
  double bytes = 0;
  for (int i = 0; work->sound && i < op->input_count + op->output_count; i++) {
    const int output = i - op->input_count;
    if (output >= op->required_outputs && !work->request->placements.at[0].optional_outputs) break;
    const karat_tensor *tensor =
        output < 0 ? karat_input(&work->planned, i) : &work->planned.outputs[output];
    bytes += (double)karat_element_count(tensor) * (double)karat_dtype_size(tensor->dtype);
    work->huge |=
        output < 0 ? karat_source_is_used(&work->request->sources[i]) : work->request->held[output];
  }
  if (!work->huge ||
      (bytes < (double)(SIZE_MAX / 4) &&
       bytes < 0.9 * (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE)))
    return true;
  *result = (karat_result){.status = KARAT_UNSUPPORTED,
                           .note = "the worker's machine has too little memory"};
  return false;
}

bool karat_plan_job(karat_job *work, karat_result *result) {
  const karat_op_info *op = &karat_ops[work->call->op];
  work->planned = *work->call;
  work->sound = karat_plan(&work->planned) == KARAT_OK;
  work->planned.note[0] = '\0';
  work->planned.error_index = 0;
  if (!work->kernel) {
    *result = (karat_result){.status = KARAT_UNSUPPORTED};
    return false;
  }
  if (!has_room(work, result)) return false;
  work->output_count = work->kernel->optional_outputs ? op->output_count : op->required_outputs;
  if (work->kernel->plan) return plan_with_port(work, result);
  work->planned.view = KARAT_VIEW_UNSTATED;
  *result = (karat_result){.status = KARAT_UNSUPPORTED,
                           .note = "the kernel has no `plan`, so it refuses no parameters itself"};
  return work->sound;
}
