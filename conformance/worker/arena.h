// Host memory between two guards, which nothing may read or write.
#ifndef KARAT_CONFORMANCE_WORKER_ARENA_H_
#define KARAT_CONFORMANCE_WORKER_ARENA_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// An arena is kept from call to call, since mapping pages costs more than most kernels do.
typedef struct karat_arena {
  uint8_t *start;  // Aligned to a page, as is the end.
  size_t size;
} karat_arena;

// Makes the arena hold at least this much. Its contents are lost if it grows.
bool karat_arena_reserve(karat_arena *arena, size_t size);

// Gives its pages back. The next ones hold zeros.
void karat_arena_release(karat_arena *arena);

// Says that all of it will be written, which large pages make several times as fast.
void karat_arena_expect_full(const karat_arena *arena);

// Forbids or allows writing to its first bytes.
bool karat_arena_protect(const karat_arena *arena, size_t size, bool read_only);

// Whether the address is in the arena or its guards.
bool karat_arena_covers(const karat_arena *arena, const void *address);

#endif  // KARAT_CONFORMANCE_WORKER_ARENA_H_
