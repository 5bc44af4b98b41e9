// The runner's end of the pipes.
#ifndef KARAT_EXAMPLES_GPT2_RUNNER_LINK_H_
#define KARAT_EXAMPLES_GPT2_RUNNER_LINK_H_

#include "examples/gpt2/protocol.h"

// Takes standard input and output over. What a port prints then goes to standard error.
void gpt2_link_open(void);

// Waits for the command to send something. False if it has closed the pipe instead.
bool gpt2_link_has_more(void);

void gpt2_link_receive(void *data, size_t size);
void gpt2_link_reply(const void *data, size_t size);

// Tells the command why the run cannot go on, and ends the process.
__attribute__((format(printf, 1, 2))) _Noreturn void gpt2_fail(const char *format, ...);

// As calloc(), but it fails the run instead of giving NULL.
void *gpt2_calloc(int64_t count, size_t size);

#endif  // KARAT_EXAMPLES_GPT2_RUNNER_LINK_H_
