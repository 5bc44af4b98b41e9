#include "conformance/planted/machine.h"

#include <math.h>
#include <signal.h>

#include "reference/element.h"

int64_t karat_thread_count(const karat_call *call) { return call->threads ? call->threads : 1; }

int64_t karat_thread_at(const karat_call *call, int64_t turn, int64_t threads) {
  if (call->thread_order == KARAT_THREADS_REVERSED) return threads - 1 - turn;
  // 1009 is a prime above any number of threads here.
  return call->thread_order == KARAT_THREADS_SHUFFLED ? (turn * 1009 + threads / 2) % threads
                                                      : turn;
}

karat_share karat_share_of(int64_t thread, int64_t threads, int64_t items) {
  return (karat_share){items * thread / threads, items * (thread + 1) / threads};
}

void karat_require_aligned(const void *address, size_t width) {
  if ((uintptr_t)address % width != 0) (void)raise(SIGBUS);
}

void karat_touch(const void *start, size_t size) {
  for (size_t i = 0; i < size; i++) (void)((const volatile char *)start)[i];
}

float karat_load_input(const karat_call *call, int input, int64_t element) {
  const karat_tensor *tensor = karat_input(call, input);
  return karat_load(tensor, karat_strided(tensor, call->input_strides[input], element));
}

void karat_store_output(karat_call *call, int output, int64_t element, float value) {
  karat_tensor *tensor = &call->outputs[output];
  karat_store(tensor, karat_strided(tensor, call->output_strides[output], element), value);
}

// Like real approximations, it is right at 1.
float karat_blur(float value, int bits) {
  const uint32_t hash = karat_f32_bits(value) * 0x9e3779b1u;
  const float share = (float)(hash >> 24) / 128 - 1;
  return fabsf(value) == 1 ? value : value * (1 + 0.9f * share * karat_f32_power(-bits));
}

float karat_flush(karat_dtype type, float value) {
  return fabsf(value) < (type == KARAT_F16 ? 0x1p-14f : FLT_MIN) ? copysignf(0, value) : value;
}

float karat_chop(karat_dtype type, float value) {
  const uint32_t dropped = type == KARAT_F32 ? 0 : (type == KARAT_F16 ? 0x1fff : 0xffff);
  return isnan(value) ? value : karat_f32_from_bits(karat_f32_bits(value) & ~dropped);
}

void karat_switch_flushing_on(void) {
#ifdef __aarch64__
  uint64_t fpcr;
  __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
  __asm__ volatile("msr fpcr, %0" : : "r"(fpcr | 1 << 24));
#else
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#endif
}
