// Finds a port, checks what it declares, and opens its device.
#ifndef KARAT_CONFORMANCE_WORKER_LOAD_H_
#define KARAT_CONFORMANCE_WORKER_LOAD_H_

#include "conformance/wire/messages.h"

// The most that a kernel may declare as its alignment, and as its over-read.
#define KARAT_MAX_DECLARED_BYTES 4096

// Loads the shared library, or with NULL the port that is linked in. `info` says how that went.
void karat_load_port(const char *library, karat_port *port, karat_port_info *info);

#endif  // KARAT_CONFORMANCE_WORKER_LOAD_H_
