// Work on OpenMP's threads. No result depends on how it is divided (GEN-8).
#ifndef KARAT_ACCELERATED_X86_THREADS_H_
#define KARAT_ACCELERATED_X86_THREADS_H_

#include "karat/port.h"

// Items `first` to `end`, on the thread with this number.
typedef void (*karat_x86_work)(const void *job, int64_t first, int64_t end, int thread);

// The call's `threads`, but at most one an item. If it leaves the choice, as many of OpenMP's as
// are worth waking; `bytes` is what copying would take as long as the work.
int karat_x86_threads_for(const karat_call *call, int64_t items, double bytes);

// Gives each thread one run of the items. If there is little work, the caller does every run.
void karat_x86_divide(int threads, int64_t items, double bytes, karat_x86_work work,
                      const void *job);

static inline void karat_x86_share(const karat_call *call, int64_t items, double bytes,
                                   karat_x86_work work, const void *job) {
  karat_x86_divide(karat_x86_threads_for(call, items, bytes), items, bytes, work, job);
}

#endif  // KARAT_ACCELERATED_X86_THREADS_H_
