// How a worker ends when the port, or the driver, does not let it finish.
#ifndef KARAT_CONFORMANCE_WORKER_FATAL_EXIT_H_
#define KARAT_CONFORMANCE_WORKER_FATAL_EXIT_H_

#include <stdbool.h>

// Has the worker say FAULT, with the tensor if there is one, when the port raises a fatal signal.
// Call it once the port has its own handlers.
void karat_watch_port(void);

// Starts a process that says FAULT once this one has ended in any way: behind a launcher, nothing
// else tells that from a lost connection. It also kills this one once nobody reads the wire, since
// the driver cannot reach a hung worker on another machine. False if it cannot be started.
bool karat_watch_worker(void);

#endif  // KARAT_CONFORMANCE_WORKER_FATAL_EXIT_H_
