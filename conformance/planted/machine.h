// What the planted port has instead of threads and vector instructions.
#ifndef KARAT_CONFORMANCE_PLANTED_MACHINE_H_
#define KARAT_CONFORMANCE_PLANTED_MACHINE_H_

#include "karat/port.h"

int64_t karat_thread_count(const karat_call *call);

// Of so many threads, the one whose turn this is. Each runs to its end before the next.
int64_t karat_thread_at(const karat_call *call, int64_t turn, int64_t threads);

// One thread's share of so many items.
typedef struct karat_share {
  int64_t first, end;
} karat_share;
karat_share karat_share_of(int64_t thread, int64_t threads, int64_t items);

// Traps unless the address is a multiple of `width`, as a GPU's vector access does.
void karat_require_aligned(const void *address, size_t width);

// Reads these bytes, and uses none of them.
void karat_touch(const void *start, size_t size);

// Where an element lies in a tensor that may have strides.
static inline int64_t karat_strided(const karat_tensor *tensor, const int64_t *strides,
                                    int64_t element) {
  if (!strides) return element;
  int64_t place = 0;
  for (int64_t dim = tensor->shape.length - 1; dim >= 0; element /= tensor->shape.at[dim--])
    place += element % tensor->shape.at[dim] * strides[dim];
  return place;
}

// An element of a floating-point input, and of an output, wherever the call's strides put it.
float karat_load_input(const karat_call *call, int input, int64_t element);
void karat_store_output(karat_call *call, int output, int64_t element, float value);

// A function's result with a relative error of up to 2^-bits, which varies with the result.
float karat_blur(float value, int bits);

// The low 32 bits, as a signed number.
static inline int64_t karat_narrow(int64_t value) { return (int32_t)(uint32_t)value; }

// Zero for what is subnormal in the type, with its sign.
float karat_flush(karat_dtype type, float value);

// Rounds to f16 or bf16 towards zero.
float karat_chop(karat_dtype type, float value);

void karat_switch_flushing_on(void);

#endif  // KARAT_CONFORMANCE_PLANTED_MACHINE_H_
