#include "accelerated/cuda/sim/machine.h"

#include <stdint.h>
#include <string.h>

#define MAX_THREADS_PER_BLOCK 1024
#define PRIME 2654435761u  // Above any grid here, so its multiples visit each thread once.

karat_sim_machine karat_sim = {.schedule = {"one processor", 1, 256, KARAT_SIM_FORWARD}};

void karat_sim_launch(unsigned blocks, unsigned threads, void (*body)(const void *),
                      const void *context) {
  const uint64_t count = (uint64_t)blocks * threads;
  if (count == 0 || count >= PRIME || threads > MAX_THREADS_PER_BLOCK) {
    karat_sim.bad_launch = true;
    return;
  }
  karat_sim.grid_size.x = blocks;
  karat_sim.block_size.x = threads;
  for (uint64_t i = 0; i < count && !karat_sim.misaligned; i++) {
    uint64_t thread = i;
    if (karat_sim.schedule.order == KARAT_SIM_REVERSE) thread = count - 1 - i;
    if (karat_sim.schedule.order == KARAT_SIM_SCATTERED) thread = (i * PRIME + count / 2) % count;
    karat_sim.block.x = (unsigned)(thread / threads);
    karat_sim.thread.x = (unsigned)(thread % threads);
    body(context);
  }
}

void karat_sim_move(void *to, const void *from, size_t size) {
  if (((uintptr_t)to | (uintptr_t)from) & (size - 1)) karat_sim.misaligned = true;
  memcpy(to, from, size);
}
