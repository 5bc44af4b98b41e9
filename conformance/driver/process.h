// A worker process, and the driver's end of the wire. Nothing here waits past a deadline, whatever
// the worker does.
#ifndef KARAT_CONFORMANCE_DRIVER_PROCESS_H_
#define KARAT_CONFORMANCE_DRIVER_PROCESS_H_

#include "conformance/base/error.h"
#include "conformance/driver/printing.h"
#include "conformance/wire/bytes.h"

#define KARAT_PIPE_BYTES (1 << 20)  // The most that Linux grants by default.

typedef struct karat_process {
  GPid pid;  // 0 if none is running.
  int to_worker, from_worker, printing;
  gint64 deadline;
  GByteArray *unsent;  // What the wire had no room for,
  size_t unsent_from;  // from this byte on.
  karat_printing printed;
} karat_process;

typedef enum karat_transfer {
  KARAT_TRANSFERRED,
  KARAT_CLOSED,
  KARAT_LATE,
  KARAT_GARBLED
} karat_transfer;

bool karat_process_start(karat_process *process, char **command, GError **error);

// Sets the deadline this far ahead.
void karat_process_allow(karat_process *process, double seconds);

// What the worker does not take now goes while its answers are received. Both sides could otherwise
// wait to write.
void karat_process_send(karat_process *process, const void *data, size_t size);

// A frame longer than `limit` is garbled. After an interrupt, nothing is waited for. If the wire
// closes, `payload` has what came of the frame.
karat_transfer karat_process_receive(karat_process *process, size_t limit, int64_t *type,
                                     karat_bytes *payload);

// Whether karat_process_receive() would find something, or the end of the wire, at once.
bool karat_process_has_spoken(const karat_process *process);

// Collects what it has printed so far.
void karat_process_drain(karat_process *process);

// Closes the wire, waits this long for the process to end, and then kills it and its children.
// Returns how it ended, such as "exited with status 3".
char *karat_process_stop(karat_process *process, double seconds);

#endif  // KARAT_CONFORMANCE_DRIVER_PROCESS_H_
