#include "conformance/worker/mode.h"

#include <fenv.h>

// Processors have more to their mode than the rounding, which is all that C can ask for.
#if defined(__x86_64__)
static uint64_t control_bits(void) {
  uint16_t x87 = 0;
  __asm__ volatile("fnstcw %0" : "=m"(x87));
  return (uint64_t)x87 << 32 | (__builtin_ia32_stmxcsr() & 0xffc0);
}
#define FLUSHING 0x8040
#define ROUNDING UINT64_C(0xc0000006000)
#elif defined(__aarch64__)
static uint64_t control_bits(void) {
  uint64_t fpcr;
  __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
  return fpcr;
}
#define FLUSHING 0x1080001
#define ROUNDING 0xc00000
#else
// Here flushing is told by what arithmetic does.
static uint64_t control_bits(void) {
  static volatile float subnormal = 0x1p-140f;
  return (uint64_t)fegetround() << 1 | (subnormal * 2 == 0);
}
#define FLUSHING 1
#define ROUNDING (~UINT64_C(1))
#endif

static fenv_t environment;
static uint64_t found;

void karat_mode_remember(void) {
  (void)fegetenv(&environment);
  found = control_bits();
}

void karat_mode_check(karat_placement_report *report) {
  const uint64_t changed = control_bits() ^ found;
  if (!changed) return;
  (void)fesetenv(&environment);
  const char *part = changed & FLUSHING ? "the flushing of subnormals" : "another of its controls";
  karat_placement_report_add(report, KARAT_CHANGED_MODE, "left the floating-point mode changed: %s",
                             changed & ROUNDING ? "the direction of rounding" : part);
}
