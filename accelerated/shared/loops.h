// What the vector loops of the CPU ports are written with.
#ifndef KARAT_ACCELERATED_SHARED_LOOPS_H_
#define KARAT_ACCELERATED_SHARED_LOOPS_H_

#include <stddef.h>
#include <stdint.h>

// For a function that is written once and specialised by its callers' constant arguments.
#define SPECIALISED static inline __attribute__((always_inline))
// For a loop of a constant length, so that the arrays that it indexes can live in registers.
#ifndef UNROLLED
#define UNROLLED _Pragma("GCC unroll 32")
#endif

static inline int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t greater(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t round_up(int64_t a, int64_t unit) { return (a + unit - 1) / unit * unit; }

static inline int64_t clamp(int64_t a, int64_t lowest, int64_t highest) {
  return smaller(greater(a, lowest), highest);
}

// The address need not lie in any object, since nothing is read from it.
SPECIALISED void prefetch(const void *base, int64_t offset) {
  __builtin_prefetch((const void *)((uintptr_t)base + (uintptr_t)offset));  // NOLINT(*-int-to-ptr)
}

// Lays out scratch memory: the offset of one more array, which starts a cache line.
static inline int64_t reserve(int64_t *used, int64_t bytes) {
  const int64_t offset = *used;
  *used += round_up(bytes, 64);
  return offset;
}

// Steps through `count` >= `width` items, `width` at a time, and gives `count` after the last step.
// That one moves back to end with the items, so it repeats some instead of passing the end (GEN-3).
static inline ptrdiff_t next_vector(ptrdiff_t at, ptrdiff_t width, ptrdiff_t count) {
  if (at + 2 * width <= count) return at + width;
  return at + width >= count ? count : count - width;
}

#endif  // KARAT_ACCELERATED_SHARED_LOOPS_H_
