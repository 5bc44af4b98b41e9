// The x86 port on one thread, whatever it is asked. Beside `x86` it gives the gain of threads in a
// single run.
#include "accelerated/x86/x86.h"
#include "karat/clock.h"

static size_t scratch_bytes(const karat_call *call) {
  karat_call alone = *call;
  alone.threads = 1;
  return karat_x86_scratch_bytes(karat_x86_best_isa(), &alone);
}

static karat_status run(karat_call *call) {
  const karat_x86_isa isa = karat_x86_best_isa();
  call->threads = 1;
  karat_status status = karat_x86_prepare(isa, call);
  const double start = karat_clock();
  if (status == KARAT_OK) status = karat_x86_run_prepared(isa, call);
  if (karat_is_timed(call)) call->seconds = karat_clock() - start;
  return status;
}

const karat_port *karat_get_port(void) {
  static karat_kernel kernels[KARAT_OP_COUNT];
  static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "one-thread"};
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++)
    kernels[op] = (karat_kernel){op, KARAT_EXACT, .run = run, .scratch_bytes = scratch_bytes};
  return &port;
}
