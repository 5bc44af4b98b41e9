// Makes one call of the simulated runtime fail: the one whose number is in FAILING_CALL.
#include <stdlib.h>

#include "accelerated/cuda/sim/machine.h"

__attribute__((constructor)) static void choose_failing_call(void) {
  const char *number = getenv("FAILING_CALL");
  if (number) karat_sim.failing_call = strtol(number, NULL, 10);
}
