// Runs one call on the port, in each placement, and sends the answers.
#ifndef KARAT_CONFORMANCE_WORKER_EXECUTE_H_
#define KARAT_CONFORMANCE_WORKER_EXECUTE_H_

#include "conformance/wire/messages.h"

// If an address that faulted is in or beside a tensor, says what the kernel did there.
void karat_explain_access(const void *address, karat_placement_report *report);

// `kernel` is NULL if the port has none for the call, and `memory` if it uses the host's.
void karat_execute(const karat_kernel *kernel, const karat_memory *memory,
                   const karat_request *request);

// The same without an answer. A rule that it breaks counts against the next call.
void karat_execute_earlier_call(const karat_kernel *kernel, const karat_memory *memory,
                                const karat_request *request);

// An output of the last call, which has no data unless it was held.
const karat_tensor *karat_held_output(int index);

// From within `run`, for a port that learns its outputs' types and shapes only there: they are not
// the planned ones, but those that it has now written into the call.
void karat_restate_outputs(void);

// From within `run`: whether this call only comes before a case, and is not judged.
bool karat_is_earlier_call(void);

// Places a call's tensors, which stay until the next call, and makes the port's copy of it. Returns
// the function that does the work, which for a view is `plan`; or NULL if there is none.
typedef karat_status (*karat_step)(karat_call *call);
karat_step karat_stage_call(const karat_kernel *kernel, const karat_memory *memory,
                            const karat_request *request, karat_call *call);

#endif  // KARAT_CONFORMANCE_WORKER_EXECUTE_H_
