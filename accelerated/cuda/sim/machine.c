#include "accelerated/cuda/sim/machine.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define MAX_THREADS_PER_BLOCK 1024
#define PRIME 2654435761u  // Above any count here, so its multiples visit each number once.
#define STACK_BYTES (32 << 10)
#define POISON 0xff  // A NaN in every type.

karat_sim_machine karat_sim = {.schedule = {"one processor", 1, 256, KARAT_SIM_FORWARD}};
_Alignas(16) uint8_t karat_sim_shared[KARAT_SIM_SHARED_BYTES];

// A thread that can stop at a barrier has a stack of its own.
typedef struct fiber {
  sigjmp_buf place;
  bool finished;  // It waits for another block.
  _Alignas(16) char stack[STACK_BYTES];
} fiber;

static fiber fibers[MAX_THREADS_PER_BLOCK];
static sigjmp_buf scheduler;
static const karat_sim_grid *in_fibers;  // The launch whose block is running in them, or NULL.

static unsigned in_turn(unsigned turn, unsigned count) {
  if (karat_sim.schedule.order == KARAT_SIM_FORWARD) return turn;
  if (karat_sim.schedule.order == KARAT_SIM_REVERSE) return count - 1 - turn;
  return (unsigned)(((uint64_t)turn * PRIME + count / 2) % count);
}

// swapcontext() would cost a system call each time.
static void switch_context(sigjmp_buf from, sigjmp_buf to) {
  if (!sigsetjmp(from, 0)) siglongjmp(to, 1);
}

void karat_sim_barrier(void) {
  if (in_fibers) {
    switch_context(fibers[karat_sim.thread.x].place, scheduler);
  } else {
    karat_sim.fault = KARAT_SIM_DIVERGENT_BARRIER;
  }
}

static void run_fiber(int thread) {
  for (;;) {
    fibers[thread].finished = true;
    switch_context(fibers[thread].place, scheduler);
    in_fibers->body(in_fibers->context);
  }
}

static void start_fiber(int thread) {
  ucontext_t context;
  if (getcontext(&context) != 0) abort();
  context.uc_stack = (stack_t){.ss_sp = fibers[thread].stack, .ss_size = STACK_BYTES};
  context.uc_link = NULL;
  makecontext(&context, (void (*)(void))run_fiber, 1, thread);
  if (!sigsetjmp(scheduler, 0) && setcontext(&context) != 0) abort();
}

static bool is_poison(const uint8_t *bytes, size_t size) {
  return size == 0 || (bytes[0] == POISON && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void run_block_with_barriers(const karat_sim_grid *grid) {
  memset(karat_sim_shared, POISON, sizeof karat_sim_shared);
  for (unsigned thread = 0; thread < grid->threads; thread++) {
    if (!fibers[thread].finished) start_fiber((int)thread);  // New, or left at a barrier.
    fibers[thread].finished = false;
  }
  in_fibers = grid;
  unsigned finished = 0;
  while (finished == 0) {
    for (unsigned turn = 0; turn < grid->threads; turn++) {
      karat_sim.thread.x = in_turn(turn, grid->threads);
      switch_context(scheduler, fibers[karat_sim.thread.x].place);
      finished += fibers[karat_sim.thread.x].finished;
    }
  }
  in_fibers = NULL;
  if (finished < grid->threads) karat_sim.fault = KARAT_SIM_DIVERGENT_BARRIER;
  if (!is_poison(karat_sim_shared + grid->shared_bytes,
                 sizeof karat_sim_shared - grid->shared_bytes))
    karat_sim.fault = KARAT_SIM_SHARED_OVERRUN;
}

static void run_block(const karat_sim_grid *grid) {
  for (unsigned turn = 0; turn < grid->threads; turn++) {
    karat_sim.thread.x = in_turn(turn, grid->threads);
    grid->body(grid->context);
  }
}

bool karat_sim_launch(const karat_sim_grid *grid) {
  if (grid->blocks == 0 || grid->blocks > INT32_MAX || grid->threads == 0 ||
      grid->threads > MAX_THREADS_PER_BLOCK || grid->shared_bytes > sizeof karat_sim_shared) {
    return false;
  }
  karat_sim.grid_size.x = grid->blocks;
  for (unsigned turn = 0; turn < grid->blocks && !karat_sim.fault; turn++) {
    karat_sim.block.x = in_turn(turn, grid->blocks);
    (grid->shared_bytes > 0 ? run_block_with_barriers : run_block)(grid);
  }
  return true;
}
