#include "accelerated/cuda/sim/machine.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define MAX_THREADS_PER_BLOCK 1024
#define WARP 32
#define PRIME 2654435761u       // Above any count here, so its multiples visit each number once.
#define STACK_BYTES (64 << 10)  // A sanitizer's frames are large.
#define POISON 0xff             // A NaN in every type.

karat_sim_machine karat_sim = {.schedule = {"one processor", 1, 256, KARAT_SIM_FORWARD}};
_Alignas(16) uint8_t karat_sim_shared[KARAT_SIM_SHARED_BYTES];

#ifndef __has_feature
#define __has_feature(name) 0  // NOLINT(bugprone-reserved-identifier)
#endif

// swapcontext() would cost a system call each time, and under ASan so does siglongjmp().
#if __has_feature(address_sanitizer) && defined(__x86_64__)
#define MARK(place) __builtin_setjmp((void **)(place))
#define JUMP(place) __builtin_longjmp((void **)(place), 1)
#else
#define MARK(place) sigsetjmp(place, 0)
#define JUMP(place) siglongjmp(place, 1)
#endif

typedef enum stop { AT_END, AT_BARRIER, AT_WARP_BARRIER } stop;

// A thread that can stop at a barrier has a stack of its own.
typedef struct fiber {
  sigjmp_buf place;
  bool idle;  // It waits for another block.
  _Alignas(16) char stack[STACK_BYTES];
} fiber;

static fiber fibers[MAX_THREADS_PER_BLOCK];
static sigjmp_buf scheduler;
static const karat_sim_grid *running;
static bool in_fiber;
static stop stopped;  // Where the last fiber did.

// What is handed over at a barrier. Two sets take turns, since a thread may reach the next barrier
// before another has left this one.
static uint32_t offers[2][WARP];
static bool votes[2];
static unsigned warp_round, block_round;

static unsigned in_turn(unsigned turn, unsigned count) {
  if (karat_sim.schedule.order == KARAT_SIM_FORWARD) return turn;
  if (karat_sim.schedule.order == KARAT_SIM_REVERSE) return count - 1 - turn;
  return (unsigned)(((uint64_t)turn * PRIME + count / 2) % count);
}

__attribute__((no_sanitize_address)) static void switch_context(sigjmp_buf from, sigjmp_buf to) {
  if (!MARK(from)) JUMP(to);
}

static void stop_at(stop where) {
  stopped = where;
  if (in_fiber) {
    switch_context(fibers[karat_sim.thread.x].place, scheduler);
  } else {
    karat_sim.fault = KARAT_SIM_DIVERGENT_BARRIER;
  }
}

bool karat_sim_barrier(bool vote) {
  bool *any = &votes[block_round % 2];
  *any |= vote;
  stop_at(AT_BARRIER);
  return *any;
}

void karat_sim_warp_barrier(void) { stop_at(AT_WARP_BARRIER); }

uint32_t karat_sim_exchange(uint32_t value, unsigned mask) {
  uint32_t *lanes = offers[warp_round % 2];
  const unsigned lane = karat_sim.thread.x % WARP;
  lanes[lane] = value;
  stop_at(AT_WARP_BARRIER);
  return lanes[(lane ^ mask) % WARP];
}

static void run_fiber(int thread) {
  for (;;) {
    fibers[thread].idle = true;
    stopped = AT_END;
    switch_context(fibers[thread].place, scheduler);
    running->body(running->context);
  }
}

static void start_fiber(int thread) {
  ucontext_t context;
  if (getcontext(&context) != 0) abort();
  context.uc_stack = (stack_t){.ss_sp = fibers[thread].stack, .ss_size = STACK_BYTES};
  context.uc_link = NULL;
  makecontext(&context, (void (*)(void))run_fiber, 1, thread);
  if (!MARK(scheduler) && setcontext(&context) != 0) abort();
}

static bool is_poison(const uint8_t *bytes, size_t size) {
  return size == 0 || (bytes[0] == POISON && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static stop resume(unsigned thread, bool is_new) {
  if (is_new && !fibers[thread].idle) start_fiber((int)thread);  // Unused, or left at a barrier.
  fibers[thread].idle = false;
  in_fiber = true;
  switch_context(scheduler, fibers[thread].place);
  in_fiber = false;
  return stopped;
}

// All of a warp's threads must stop at the same kind of place. So if the first ends without meeting
// a barrier, the others need no fibers.
static stop run_warp(unsigned warp, bool is_new) {
  stop first = AT_WARP_BARRIER;
  for (; first == AT_WARP_BARRIER && !karat_sim.fault; is_new = false, warp_round++) {
    for (unsigned turn = 0; turn < WARP; turn++) {
      karat_sim.thread.x = warp * WARP + in_turn(turn, WARP);
      if (turn == 0) {
        first = resume(karat_sim.thread.x, is_new);
      } else if (is_new && first == AT_END) {
        running->body(running->context);
      } else if (resume(karat_sim.thread.x, is_new) != first) {
        karat_sim.fault = KARAT_SIM_DIVERGENT_BARRIER;
      }
    }
  }
  return first;
}

static void run_block(void) {
  const unsigned warps = running->threads / WARP;
  const size_t used = running->shared_bytes, watched = used > 0 ? sizeof karat_sim_shared : 0;
  memset(karat_sim_shared, POISON, watched);
  unsigned ended = 0;
  for (block_round = 0; ended == 0 && !karat_sim.fault; block_round++) {
    votes[block_round % 2] = false;
    for (unsigned turn = 0; turn < warps; turn++)
      ended += run_warp(in_turn(turn, warps), block_round == 0) == AT_END;
  }
  if (ended < warps && !karat_sim.fault) karat_sim.fault = KARAT_SIM_DIVERGENT_BARRIER;
  if (!is_poison(karat_sim_shared + used, watched - used))
    karat_sim.fault = KARAT_SIM_SHARED_OVERRUN;
}

bool karat_sim_launch(const karat_sim_grid *grid) {
  if (grid->blocks == 0 || grid->blocks > INT32_MAX || grid->threads == 0 ||
      grid->threads % WARP != 0 || grid->threads > MAX_THREADS_PER_BLOCK ||
      grid->shared_bytes > sizeof karat_sim_shared) {
    return false;
  }
  running = grid;
  karat_sim.grid_size.x = grid->blocks;
  for (unsigned turn = 0; turn < grid->blocks && !karat_sim.fault; turn++) {
    karat_sim.block.x = in_turn(turn, grid->blocks);
    run_block();
  }
  return true;
}
