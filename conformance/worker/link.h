// The worker's end of the wire. Any failure here ends the process: the driver is gone, or broken.
#ifndef KARAT_CONFORMANCE_WORKER_LINK_H_
#define KARAT_CONFORMANCE_WORKER_LINK_H_

#include "conformance/wire/bytes.h"

// Takes standard input and output for the wire, so that a port that reads or prints cannot harm it.
// What the port prints goes to standard error.
void karat_link_open(void);

// Reads a frame. False if the driver has closed the wire.
bool karat_link_receive(int64_t *type, karat_bytes *payload);

void karat_link_send(const karat_bytes *frame);

// For a child process that only writes: closes the other direction, and returns the descriptor.
int karat_link_give_up_input(void);

_Noreturn void karat_worker_die(const char *reason);

#endif  // KARAT_CONFORMANCE_WORKER_LINK_H_
