// For bench_test.py: the reference's slices, with a clock that always says NANOSECONDS times the
// number of threads. ODDITY makes it misbehave.
#include <stdlib.h>
#include <string.h>

#include "karat/clock.h"
#include "karat/reference.h"

static int calls, buffers;

static bool is(const char *oddity) {
  const char *chosen = getenv("ODDITY");
  return chosen && strcmp(chosen, oddity) == 0 && NANOSECONDS == 100;
}

static karat_status run(karat_call *call) {
  if (++calls == 6 && is("dies")) abort();
  if (calls == 6 && is("gives_up")) return KARAT_FAILED;
  const karat_status status = karat_reference_run(call);
  if (!karat_is_timed(call)) return status;
  call->seconds = is("absurd_clock") ? 1e30 : 1e-9 * (NANOSECONDS + 1e-6) * call->threads;
  if (is("cheats")) *(char *)call->outputs[0].data ^= 1;
  return status;
}

static void *allocate(size_t bytes) {
  return ++buffers > 2 ? NULL : aligned_alloc(256, (bytes + 255) / 256 * 256);
}

static void release(void *buffer) {
  buffers--;
  free(buffer);
}

static bool upload(void *buffer, const void *host, size_t bytes) {
  return memcpy(buffer, host, bytes) != NULL;
}
static bool download(void *host, void *buffer, size_t bytes) {
  return memcpy(host, buffer, bytes) != NULL;
}

const karat_port *karat_get_port(void) {
  static const karat_memory memory = {allocate, release, upload, download};
  static const karat_kernel kernels[] = {
      {KARAT_SLICE, KARAT_EXACT, .plan = karat_plan, .run = run}};
  static karat_port port = {KARAT_PORT_KERNELS(kernels),
                            .name = NANOSECONDS == 100 ? "fast" : "slow"};
  if (is("device")) port.memory = &memory;
  if (is("markup")) port.name = "<a&b>\033[1m";
  return &port;
}
