// The process's one port: its memory and its kernels. Any failure here ends the run.
#ifndef KARAT_EXAMPLES_GPT2_RUNNER_DEVICE_H_
#define KARAT_EXAMPLES_GPT2_RUNNER_DEVICE_H_

#include "examples/gpt2/protocol.h"
#include "karat/ops.h"

// The port must have an f32 kernel for each of these operations.
gpt2_port_info gpt2_device_open(const char *library, const karat_op *ops, int op_count,
                                int threads);

// Also releases every tensor.
void gpt2_device_close(void);

// The least count, from this one up, of items of this size that keeps the kernels' alignment.
int64_t gpt2_aligned_count(int64_t count, size_t item_bytes);

// A tensor in the port's memory, with any contents.
karat_tensor gpt2_allocate(karat_dtype dtype, karat_list shape);

// The memory of a tensor from this element on, which must be aligned, in another shape.
karat_tensor gpt2_view(const karat_tensor *tensor, int64_t first, karat_list shape);

// A port copies only from the start of an allocation, so the tensor must begin there.
void gpt2_upload(const karat_tensor *tensor, const void *host);
void gpt2_download(void *host, const karat_tensor *tensor);

// Runs a call that has its parameters and inputs. Its output is written where `place` begins.
karat_tensor gpt2_run(const karat_call *call, const karat_tensor *place);

#endif  // KARAT_EXAMPLES_GPT2_RUNNER_DEVICE_H_
