// A call before it is run: what the spec and the port make of its parameters.
#ifndef KARAT_CONFORMANCE_WORKER_JOB_H_
#define KARAT_CONFORMANCE_WORKER_JOB_H_

#include "conformance/wire/messages.h"

// One call's progress. The port gets only copies of it, since it may scribble on them.
typedef struct karat_job {
  const karat_kernel *kernel;
  const karat_memory *memory;
  const karat_request *request;
  const karat_call *call;  // The order's.
  karat_call planned;
  bool sound;  // The spec accepts its parameters.
  int output_count;
  bool huge;
} karat_job;

// Given the first four members. Returns whether there is anything to run; if not, `result` is the
// answer.
bool karat_plan_job(karat_job *work, karat_result *result);

// Start a result from the port's copy of the call, and give it the outputs' shapes.
void karat_take_answer(karat_result *result, karat_call *call, karat_status status);
void karat_take_shapes(karat_result *result, const karat_job *work, int count);

#endif  // KARAT_CONFORMANCE_WORKER_JOB_H_
