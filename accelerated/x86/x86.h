// Karat's x86 kernels: every operation, in AVX2 and in AVX-512. docs/ports.md has an example. They
// allocate nothing and keep no state, and they expect the default floating-point mode.
#ifndef KARAT_ACCELERATED_X86_X86_H_
#define KARAT_ACCELERATED_X86_X86_H_

#include "karat/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum karat_x86_isa {
  KARAT_X86_NONE,
  KARAT_X86_AVX2,   // With FMA and F16C.
  KARAT_X86_AVX512  // F, BW, DQ and VL, and VNNI if the CPU has it.
} karat_x86_isa;

// The best that this CPU has. The functions below take it, or a lesser one.
karat_x86_isa karat_x86_best_isa(void);

// Each also takes a call that karat_plan() has accepted. Its `threads` is how many to use; with 0,
// that depends on the size of the work and on OpenMP's limit.

// How many bytes `call->scratch.data` must point at, aligned to 64. Only sparse_reorder, the
// products, the convolutions and attention need any.
size_t karat_x86_scratch_bytes(karat_x86_isa isa, const karat_call *call);

// Writes the outputs and names the kernel in `call->path`, or returns the spec's error. An optional
// output, or a slice that could be a view, is written if its `data` is not NULL. Returns
// KARAT_FAILED if scratch is needed and NULL, and KARAT_UNSUPPORTED for KARAT_X86_NONE. The output
// of a norm, a softmax, an activation or a rope may be the very memory of its input. The elements
// of `positions`, `key_lengths`, `query_starts` and `page_table` are not checked.
karat_status karat_x86_run(karat_x86_isa isa, karat_call *call);

// The same in two steps. The first packs a convolution's weights into the scratch, and the second
// may then be repeated with that scratch and other images, if everything else in the call stays the
// same. Only winograd_conv2d is sure not to read its weights again.
karat_status karat_x86_prepare(karat_x86_isa isa, karat_call *call);
karat_status karat_x86_run_prepared(karat_x86_isa isa, karat_call *call);

#ifdef __cplusplus
}
#endif

#endif  // KARAT_ACCELERATED_X86_X86_H_
