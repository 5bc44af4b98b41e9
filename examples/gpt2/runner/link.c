#include "examples/gpt2/runner/link.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static FILE *input, *output;

void gpt2_link_open(void) {
  input = fdopen(dup(STDIN_FILENO), "rb");
  output = fdopen(dup(STDOUT_FILENO), "wb");
  if (!input || !output || !freopen("/dev/null", "rb", stdin) ||
      dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
    exit(EXIT_FAILURE);
}

bool gpt2_link_has_more(void) { return ungetc(getc(input), input) != EOF; }

void gpt2_link_receive(void *data, size_t size) {
  if (fread(data, 1, size, input) != size) exit(EXIT_FAILURE);
}

static void send_bytes(const void *data, size_t size) {
  if (fwrite(data, 1, size, output) != size || fflush(output) != 0) exit(EXIT_FAILURE);
}

void gpt2_link_reply(const void *data, size_t size) {
  send_bytes(&(gpt2_reply){0}, sizeof(gpt2_reply));
  if (size > 0) send_bytes(data, size);
}

void gpt2_fail(const char *format, ...) {
  gpt2_reply reply = {0};
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(reply.failure, sizeof reply.failure, format, arguments);
  va_end(arguments);
  send_bytes(&reply, sizeof reply);
  exit(EXIT_FAILURE);
}

void *gpt2_calloc(int64_t count, size_t size) {
  void *memory = calloc((size_t)count, size);
  if (!memory) gpt2_fail("the host is out of memory");
  return memory;
}
