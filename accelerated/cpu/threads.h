// Work on threads, which each port provides. No result depends on how it is divided (GEN-8).
#ifndef KARAT_ACCELERATED_CPU_THREADS_H_
#define KARAT_ACCELERATED_CPU_THREADS_H_

#include "accelerated/shared/loops.h"
#include "karat/port.h"

// Items `first` to `end`, on the thread with this number.
typedef void (*karat_cpu_work)(const void *job, int64_t first, int64_t end, int thread);

// The call's `threads`, but at most one an item. If it leaves the choice, the port chooses.
// `bytes` is what copying would take as long as the work.
int karat_cpu_threads_for(const karat_call *call, int64_t items, double bytes);

static inline int64_t start_of_run(int64_t run, int64_t runs, int64_t items) {
  return run * (items / runs) + smaller(run, items % runs);
}

static inline void do_run(int run, int runs, int64_t items, karat_cpu_work work, const void *job) {
  work(job, start_of_run(run, runs, items), start_of_run(run + 1, runs, items), run);
}

// From the last, so that a run which writes past its end still spoils the next one.
static inline void do_every_run(int runs, int64_t items, karat_cpu_work work, const void *job) {
  for (int run = runs - 1; run >= 0; run--) do_run(run, runs, items, work, job);
}

// Gives each thread one run of the items. If there is little work, the caller does every run.
void karat_cpu_divide(int threads, int64_t items, double bytes, karat_cpu_work work,
                      const void *job);

static inline void karat_cpu_share(const karat_call *call, int64_t items, double bytes,
                                   karat_cpu_work work, const void *job) {
  karat_cpu_divide(karat_cpu_threads_for(call, items, bytes), items, bytes, work, job);
}

#endif  // KARAT_ACCELERATED_CPU_THREADS_H_
