#include "conformance/cuda/staging.h"

#include <glib.h>
#include <string.h>

#include "accelerated/cuda/cuda.h"
#include "conformance/generator/workloads.h"
#include "conformance/suite/registry.h"
#include "karat/reference.h"
#include "reference/plan.h"

static bool allocate(karat_tensor *tensor) {
  tensor->data = karat_cuda_memory.allocate(karat_byte_count(tensor));
  return tensor->data != NULL;
}

bool karat_stage(const karat_workload *workload, karat_staged *staged) {
  karat_call *host = &staged->host, *device = &staged->device;
  const karat_case filled = karat_workload_of(karat_family_of(workload->call.op), workload->call);
  karat_case_build(&filled, host);
  *device = workload->call;
  const karat_op_info *op = &karat_ops[host->op];
  karat_describe(&device->scratch, KARAT_U8, KARAT_LIST((int64_t)karat_cuda_scratch_bytes(device)));
  bool ok = allocate(&device->scratch);
  for (int i = 0; ok && i < op->input_count; i++) {
    const size_t bytes = karat_byte_count(&host->inputs[i]);
    ok = allocate(&device->inputs[i]) &&
         karat_cuda_memory.upload(device->inputs[i].data, host->inputs[i].data, bytes);
  }
  for (int i = 0; ok && i < op->required_outputs; i++) {
    host->outputs[i].data = g_malloc(karat_byte_count(&host->outputs[i]));
    ok = allocate(&device->outputs[i]);
  }
  if (!ok) {
    karat_refuse(device, KARAT_FAILED, "the tensors could not be put on the device");
  } else if (karat_reference_run(host) != KARAT_OK) {
    karat_refuse(device, KARAT_FAILED, "the reference: %.200s", host->note);
    ok = false;
  }
  return ok;
}

static void release(const karat_tensor *tensor) {
  if (tensor->data) karat_cuda_memory.release(tensor->data);
}

void karat_unstage(karat_staged *staged) {
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) {
    g_free(staged->host.inputs[i].data);
    g_free(staged->host.outputs[i].data);
    release(&staged->device.inputs[i]);
    release(&staged->device.outputs[i]);
  }
  release(&staged->device.scratch);
}

static bool poison(const karat_tensor *output) {
  const size_t bytes = karat_byte_count(output);
  void *ones = memset(g_malloc(bytes + 1), 0xff, bytes);
  const bool done = karat_cuda_memory.upload(output->data, ones, bytes);
  g_free(ones);
  return done;
}

// The workloads make no NaN, so equal results have equal bytes.
karat_status karat_verify(karat_staged *staged, karat_status (*run)(karat_call *call)) {
  karat_call *call = &staged->device;
  const int outputs = karat_ops[call->op].required_outputs;
  for (int i = 0; i < outputs; i++) {
    if (!poison(&call->outputs[i]))
      return karat_refuse(call, KARAT_FAILED, "an output could not be poisoned");
  }
  if (run(call) != KARAT_OK) return KARAT_FAILED;
  for (int i = 0; i < outputs; i++) {
    const size_t bytes = karat_byte_count(&call->outputs[i]);
    g_autofree void *copy = g_malloc(bytes + 1);
    if (!karat_cuda_memory.download(copy, call->outputs[i].data, bytes))
      return karat_refuse(call, KARAT_FAILED, "an output could not be downloaded");
    if (memcmp(copy, staged->host.outputs[i].data, bytes) != 0)
      return karat_refuse(call, KARAT_FAILED, "`%s` is not the reference's",
                          karat_ops[call->op].outputs[i]);
  }
  return KARAT_OK;
}
