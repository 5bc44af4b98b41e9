// A simulated GPU, which runs each thread of a launch to its end before the next. So it has no
// barriers and no shared memory. Its memory is the host's.
#ifndef KARAT_ACCELERATED_CUDA_SIM_MACHINE_H_
#define KARAT_ACCELERATED_CUDA_SIM_MACHINE_H_

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum karat_sim_order {
  KARAT_SIM_FORWARD,
  KARAT_SIM_REVERSE,
  KARAT_SIM_SCATTERED
} karat_sim_order;

typedef struct karat_sim_schedule {
  const char *name;
  int processors, threads_per_processor;
  karat_sim_order order;
} karat_sim_schedule;

typedef struct karat_sim_index {
  unsigned x;
} karat_sim_index;

typedef struct karat_sim_machine {
  karat_sim_schedule schedule;
  karat_sim_index grid_size, block_size, block, thread;
  bool bad_launch, misaligned;
} karat_sim_machine;

extern karat_sim_machine karat_sim;

// Calls `body` once for each thread, in the schedule's order.
void karat_sim_launch(unsigned blocks, unsigned threads, void (*body)(const void *),
                      const void *context);

// Copies a vector. If either address is not aligned to its size, it notes a fault as a GPU would.
void karat_sim_move(void *to, const void *from, size_t size);

#ifdef __cplusplus
}
#endif

#endif  // KARAT_ACCELERATED_CUDA_SIM_MACHINE_H_
