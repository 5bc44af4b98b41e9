#include "conformance/worker/arena.h"

#include <sys/mman.h>

// Sizes are multiples of this, and so of any page size.
#define GRANULE ((size_t)1 << 16)
// Wide, so that an access which is wrong by many rows still lands in it. It costs no memory.
#define GUARD ((size_t)1 << 24)

void karat_arena_release(karat_arena *arena) {
  if (arena->start) munmap(arena->start - GUARD, arena->size + 2 * GUARD);
  *arena = (karat_arena){0};
}

bool karat_arena_reserve(karat_arena *arena, size_t size) {
  if (arena->start && size <= arena->size) return true;
  karat_arena_release(arena);
  if (size > SIZE_MAX - 3 * GUARD) return false;

  size = (size / GRANULE + 1) * GRANULE;
  uint8_t *base = mmap(NULL, size + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (base == MAP_FAILED) return false;
  if (mprotect(base + GUARD, size, PROT_READ | PROT_WRITE) != 0) {
    munmap(base, size + 2 * GUARD);
    return false;
  }
  *arena = (karat_arena){base + GUARD, size};
  return true;
}

void karat_arena_expect_full(const karat_arena *arena) {
#ifdef MADV_HUGEPAGE
  (void)madvise(arena->start, arena->size, MADV_HUGEPAGE);
#else
  (void)arena;
#endif
}

bool karat_arena_protect(const karat_arena *arena, size_t size, bool read_only) {
  return mprotect(arena->start, size, read_only ? PROT_READ : PROT_READ | PROT_WRITE) == 0;
}

bool karat_arena_covers(const karat_arena *arena, const void *address) {
  return arena->start &&
         (uintptr_t)address - ((uintptr_t)arena->start - GUARD) < arena->size + 2 * GUARD;
}
