// Runs one call on the port, in each placement, and sends the answers.
#ifndef KARAT_CONFORMANCE_WORKER_EXECUTE_H_
#define KARAT_CONFORMANCE_WORKER_EXECUTE_H_

#include "conformance/wire/messages.h"

// Makes a touch of a guard page tell the driver which tensor it was, before the worker dies of it.
void karat_watch_guards(void);

// `kernel` is NULL if the port has none for the call, and `memory` if it uses the host's.
void karat_execute(const karat_kernel *kernel, const karat_memory *memory, const karat_call *call,
                   const karat_placements *placements);

#endif  // KARAT_CONFORMANCE_WORKER_EXECUTE_H_
