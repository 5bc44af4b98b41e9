// A simulated GPU, whose memory is the host's. It runs one block at a time, and in it one warp at a
// time, each to its end or the block's next barrier. A warp's threads likewise take turns between
// its own barriers. All work is done when it is queued.
#ifndef KARAT_ACCELERATED_CUDA_SIM_MACHINE_H_
#define KARAT_ACCELERATED_CUDA_SIM_MACHINE_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KARAT_SIM_SHARED_BYTES (64 << 10)  // The most that a block can have on sm_75.

typedef enum karat_sim_order {
  KARAT_SIM_FORWARD,
  KARAT_SIM_REVERSE,
  KARAT_SIM_SCATTERED
} karat_sim_order;

typedef struct karat_sim_schedule {
  const char *name;
  int processors, threads_per_processor;
  karat_sim_order order;  // Of the blocks, of the warps in each, and of the threads in those.
} karat_sim_schedule;

typedef struct karat_sim_index {
  unsigned x;
} karat_sim_index;

typedef enum karat_sim_fault {
  KARAT_SIM_NO_FAULT,
  KARAT_SIM_MISALIGNED,
  KARAT_SIM_DIVERGENT_BARRIER,
  KARAT_SIM_SHARED_OVERRUN
} karat_sim_fault;

typedef struct karat_sim_machine {
  karat_sim_schedule schedule;
  karat_sim_index grid_size, block, thread;
  karat_sim_fault fault;  // Waiting for the next synchronisation to report it.
  bool is_uploading;      // On a GPU, a copy from the host might not have ended yet.
  long calls;             // Of the runtime, so far.
  long failing_call;      // For tests: the one that is to run out of memory, or 0.
} karat_sim_machine;

extern karat_sim_machine karat_sim;
extern uint8_t karat_sim_shared[KARAT_SIM_SHARED_BYTES];  // Poisoned for each block.

typedef struct karat_sim_grid {
  unsigned blocks, threads;
  size_t shared_bytes;
  void (*body)(const void *context);
  const void *context;
} karat_sim_grid;

// Calls the body once for each thread. False if a GPU would refuse the launch, or a warp is not
// whole.
bool karat_sim_launch(const karat_sim_grid *grid);

// Each returns once every thread of the block, or of the warp, has called it. The first says
// whether any of them voted for it.
bool karat_sim_barrier(bool vote);
void karat_sim_warp_barrier(void);

// A barrier of the warp, which returns the value of the thread whose lane differs by `mask`.
uint32_t karat_sim_exchange(uint32_t value, unsigned mask);

#ifdef __cplusplus
}
#endif

#endif  // KARAT_ACCELERATED_CUDA_SIM_MACHINE_H_
