#include "accelerated/x86/threads.h"

#include "accelerated/shared/loops.h"

#define BYTES_WORTH_A_THREAD 1e6

// Not from omp.h, which Clang's tools have only with a runtime of their own.
int omp_get_max_threads(void);

int karat_x86_threads_for(const karat_call *call, int64_t items, double bytes) {
  int threads = call->threads;
  if (threads <= 0) {
    threads = omp_get_max_threads();
    if (bytes < threads * BYTES_WORTH_A_THREAD) threads = (int)(bytes / BYTES_WORTH_A_THREAD);
  }
  return threads < 1 || items < 1 ? 1 : (int)smaller(threads, items);
}

void karat_x86_divide(int threads, int64_t items, karat_x86_work work, const void *job) {
  if (threads == 1) {
    if (items > 0) work(job, 0, items, 0);
    return;
  }
  const int64_t each = items / threads, spare = items % threads;
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int i = 0; i < threads; i++)
    work(job, i * each + smaller(i, spare), (i + 1) * each + smaller(i + 1, spare), i);
}
