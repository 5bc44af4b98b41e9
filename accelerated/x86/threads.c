// accelerated/cpu/threads.h on OpenMP's threads.
#include "accelerated/cpu/threads.h"

#define BYTES_WORTH_A_THREAD 1e6
// Waking threads takes longer than this much work, and libgomp starts new ones whenever a team is
// larger than the last.
#define BYTES_WORTH_A_TEAM 131072

// Not from omp.h, which Clang's tools have only with a runtime of their own.
int omp_get_max_threads(void);

int karat_cpu_threads_for(const karat_call *call, int64_t items, double bytes) {
  int threads = call->threads;
  if (threads <= 0) {
    threads = omp_get_max_threads();
    if (bytes < threads * BYTES_WORTH_A_THREAD) threads = (int)(bytes / BYTES_WORTH_A_THREAD);
  }
  return threads < 1 || items < 1 ? 1 : (int)smaller(threads, items);
}

void karat_cpu_divide(int threads, int64_t items, double bytes, karat_cpu_work work,
                      const void *job) {
  if (items < 1) return;
  if (threads == 1 || bytes < BYTES_WORTH_A_TEAM) {
    do_every_run(threads, items, work, job);
    return;
  }
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int i = 0; i < threads; i++) do_run(i, threads, items, work, job);
}
