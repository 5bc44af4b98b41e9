#include "conformance/worker/timing.h"

#include <string.h>

#include "conformance/worker/arena.h"
#include "conformance/worker/execute.h"
#include "conformance/worker/link.h"
#include "karat/clock.h"

static karat_call staged;
static karat_step step;
static karat_arena plain[2];  // For the memory limit: what is written, and what is read.

void karat_stage_for_timing(const karat_kernel *kernel, const karat_memory *memory,
                            const karat_request *request) {
  for (int i = 0; i < 2; i++) karat_arena_release(&plain[i]);
  step = karat_stage_call(kernel, memory, request, &staged);
}

// With pages like those of a tensor, all of them present.
static bool make_room(karat_arena *arena, size_t bytes) {
  if (arena->start && bytes <= arena->size) return true;
  if (!karat_arena_reserve(arena, bytes)) return false;
  if (bytes > KARAT_HUGE_BYTES) karat_arena_expect_full(arena);
  memset(arena->start, 1, bytes);
  return true;
}

// A kernel that reads is held against a copy of half of its bytes, which moves as many.
static void time_libc(karat_timed_round *round) {
  const bool copies = round->bytes_read > 0;
  const size_t bytes =
      (size_t)(copies ? (round->bytes_read + round->bytes_written) / 2 : round->bytes_written);
  round->status = make_room(&plain[0], bytes) && (!copies || make_room(&plain[1], bytes))
                      ? KARAT_OK
                      : KARAT_FAILED;
  const double start = karat_clock();
  for (int64_t i = 0; round->status == KARAT_OK && i < round->calls; i++) {
    if (copies) {
      memcpy(plain[0].start, plain[1].start, bytes);
    } else {
      memset(plain[0].start, (int)i, bytes);
    }
    __asm__ volatile("" ::: "memory");  // Or the compiler could keep only the last.
  }
  round->kernel_ns = round->wall_ns = (int64_t)(1e9 * (karat_clock() - start));
}

static void time_port(karat_timed_round *round) {
  double kernel = 0, wall = 0;
  round->status = step ? KARAT_OK : KARAT_FAILED;
  for (int64_t i = 0; step && round->status == KARAT_OK && i < round->calls; i++) {
    karat_call call = staged;
    const double start = karat_clock();
    round->status = step(&call) == KARAT_OK ? KARAT_OK : KARAT_FAILED;
    const double seconds = karat_clock() - start;
    // No kernel can have taken longer than its call, though two clocks may differ a little.
    round->port_timed = call.seconds > 0 && call.seconds < 2 * seconds;
    kernel += round->port_timed ? call.seconds : seconds;
    wall += seconds;
  }
  round->kernel_ns = (int64_t)(1e9 * kernel);
  round->wall_ns = (int64_t)(1e9 * wall);
}

void karat_time_round(karat_timed_round *round) {
  static karat_bytes frame;
  (round->bytes_read > 0 || round->bytes_written > 0 ? time_libc : time_port)(round);
  karat_put_round(&frame, round);
  karat_link_send(&frame);
}
