// threads.h on threads that live for one step of a call, so that the library needs
// no runtime and keeps no state.
#include <pthread.h>

#include "accelerated/cpu/threads.h"

#define MOST_THREADS 64
#define BYTES_WORTH_A_TEAM 1e6  // Starting threads takes longer than this much work.

typedef struct run {
  karat_cpu_work work;
  const void *job;
  int64_t first, end;
  int number;
  bool started;
  pthread_t thread;
} run;

int karat_cpu_threads_for(const karat_call *call, int64_t items, double bytes) {
  (void)bytes;
  return (int)clamp(smaller(call->threads, items), 1, MOST_THREADS);
}

static void *do_run(void *given) {
  const run *each = given;
  each->work(each->job, each->first, each->end, each->number);
  return NULL;
}

// The caller does each run that has no thread, from the last, so that a run which writes past its
// end still spoils the next one.
void karat_cpu_divide(int threads, int64_t items, double bytes, karat_cpu_work work,
                      const void *job) {
  if (items < 1) return;
  run runs[MOST_THREADS];
  for (int i = threads - 1; i >= 0; i--) {
    runs[i] = (run){work, job, start_of_run(i, threads, items), start_of_run(i + 1, threads, items),
                    .number = i};
    const bool started = i > 0 && bytes >= BYTES_WORTH_A_TEAM &&
                         pthread_create(&runs[i].thread, NULL, do_run, &runs[i]) == 0;
    runs[i].started = started;
    if (!started) do_run(&runs[i]);
  }
  for (int i = 0; i < threads; i++) {
    if (runs[i].started) pthread_join(runs[i].thread, NULL);
  }
}
