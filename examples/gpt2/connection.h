// The command's end of the pipes to a runner.
#ifndef KARAT_EXAMPLES_GPT2_CONNECTION_H_
#define KARAT_EXAMPLES_GPT2_CONNECTION_H_

#include <stdio.h>

#include "conformance/base/error.h"

typedef struct gpt2_connection {
  GPid pid;  // 0 once the runner has ended.
  FILE *to_runner, *from_runner;
  bool emulated;
} gpt2_connection;

// Starts the runner that suits a built-in port or a library, under QEMU if need be.
bool gpt2_connect(gpt2_connection *runner, const char *port, GError **error);
void gpt2_disconnect(gpt2_connection *runner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gpt2_connection, gpt2_disconnect)

// If the runner has ended, the next gpt2_receive() says why.
void gpt2_send(gpt2_connection *runner, const void *data, size_t size);

// Waits for a reply, and reads what follows it.
bool gpt2_receive(gpt2_connection *runner, void *data, size_t size, GError **error);

#endif  // KARAT_EXAMPLES_GPT2_CONNECTION_H_
