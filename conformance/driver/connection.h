// A worker that has greeted the driver and loaded its port.
#ifndef KARAT_CONFORMANCE_DRIVER_CONNECTION_H_
#define KARAT_CONFORMANCE_DRIVER_CONNECTION_H_

#include "conformance/driver/process.h"
#include "conformance/wire/messages.h"

#define KARAT_FRAME_ALLOWANCE 65536  // For all of a frame but the elements of tensors.

typedef struct karat_connection {
  char **command;
  bool emulated;
  bool has_launcher;         // Of the user's, which may lead to another machine.
  bool watched, one_thread;  // See karat_port_info.
  double timeout;
  karat_process process;
  karat_bytes frame;  // The last one sent or received.
} karat_connection;

// How long it may take to load a port and open its device, or to compile a kernel on first use.
double karat_time_to_start(double timeout);

bool karat_connection_start(karat_connection *connection, karat_port_info *port, GError **error);

// Ends the worker, and says how it ended. `transfer` is what became of the last one; the worker is
// given time to end by itself only if that is KARAT_CLOSED.
char *karat_connection_stop(karat_connection *connection, karat_transfer transfer);

// Sends `frame`, and allows so many seconds for the answer.
void karat_connection_send(karat_connection *connection, double seconds);

// A worker that says FAULT counts as closed. A frame of any other type, or one with more than
// `element_bytes` of tensors, is garbled.
karat_transfer karat_connection_receive(karat_connection *connection, int64_t type,
                                        size_t element_bytes);

// The SHA-256 of the port's file as the worker reads it, or NULL. The worker may be lost.
char *karat_connection_digest(karat_connection *connection);

#endif  // KARAT_CONFORMANCE_DRIVER_CONNECTION_H_
