// The reference as a port, to test the worker and the reference's own use of memory.
#include "karat/reference.h"

const karat_port *karat_get_port(void) {
  static karat_kernel kernels[KARAT_OP_COUNT];
  static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "reference"};
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) {
    kernels[op] = (karat_kernel){.op = op,
                                 .level = KARAT_EXACT,
                                 .plan = karat_plan,
                                 .run = karat_reference_run,
                                 .optional_outputs = true};
  }
  return &port;
}
