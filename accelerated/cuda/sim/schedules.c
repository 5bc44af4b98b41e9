#include "accelerated/cuda/sim/schedules.h"

#include <stdlib.h>
#include <string.h>

#include "accelerated/cuda/sim/machine.h"
#include "reference/plan.h"

#define MAX_BYTES_COMPARED (32 << 10)

// The small ones give even short fills several passes of the grid. The last is an H100's size.
static const karat_sim_schedule schedules[] = {
    {"256 threads in order", 1, 256, KARAT_SIM_FORWARD},
    {"1,536 threads in reverse", 3, 512, KARAT_SIM_REVERSE},
    {"270,336 threads scattered", 132, 2048, KARAT_SIM_SCATTERED},
};

static size_t size_of(const karat_tensor *output) {
  return output->data ? karat_byte_count(output) : 0;
}

typedef enum action { SAVE, RESTORE, COMPARE } action;

// Acts on all the outputs and a copy of them. False if they compare unequal.
static bool with_copy(action what, karat_call *call, char *copy) {
  for (int i = 0; i < KARAT_MAX_TENSORS; copy += size_of(&call->outputs[i++])) {
    const karat_tensor *output = &call->outputs[i];
    if (!output->data) continue;
    if (what == SAVE) memcpy(copy, output->data, size_of(output));
    if (what == RESTORE) memcpy(output->data, copy, size_of(output));
    if (what == COMPARE && memcmp(copy, output->data, size_of(output)) != 0) return false;
  }
  return true;
}

karat_status karat_sim_run_every_schedule(karat_status (*run)(karat_call *), karat_call *call) {
  size_t size = 0;
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) size += size_of(&call->outputs[i]);
  const karat_family family = karat_ops[call->op].family;
  // These two take long even where their outputs are small.
  if (size > MAX_BYTES_COMPARED || family == KARAT_FAMILY_PRODUCT ||
      family == KARAT_FAMILY_ATTENTION) {
    // The worker's three placements ask for 1 thread, for a few, and for 8.
    karat_sim.schedule = schedules[call->threads == 1 ? 0 : call->threads % 8 != 0 ? 1 : 2];
    return run(call);
  }
  char *poison = malloc(2 * size + 1);
  if (!poison) return karat_refuse(call, KARAT_FAILED, "out of memory");
  char *first = poison + size;
  with_copy(SAVE, call, poison);

  karat_sim.schedule = schedules[0];
  karat_status status = run(call);
  const int64_t row = call->error_index;
  with_copy(SAVE, call, first);
  for (size_t i = 1; status != KARAT_FAILED && i < sizeof schedules / sizeof *schedules; i++) {
    with_copy(RESTORE, call, poison);
    karat_sim.schedule = schedules[i];
    const karat_status again = run(call);
    if (again == KARAT_FAILED) {
      status = again;
    } else if (again != status || call->error_index != row ||
               (status == KARAT_OK && !with_copy(COMPARE, call, first))) {  // GEN-6.
      status = karat_refuse(call, KARAT_FAILED, "%s give another result than %s", schedules[i].name,
                            schedules[0].name);
    }
  }
  free(poison);
  return status;
}
