// threads.h on POSIX threads, which need no runtime. They start at the first call that wants them,
// and then wait for the next: QEMU 7.2 loses 280 KB for each thread that ends.
#include <pthread.h>

#include "accelerated/cpu/threads.h"

#define MOST_THREADS 64
#define BYTES_WORTH_A_TEAM 1e6  // Waking threads takes longer than this much work.

typedef struct task {
  karat_cpu_work work;
  const void *job;
  int64_t items;
  int runs, untaken, unfinished;
} task;

static struct {
  pthread_mutex_t lock;
  pthread_cond_t offered, finished;
  task *offer;  // Or NULL.
  int helpers;
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0};

int karat_cpu_threads_for(const karat_call *call, int64_t items, double bytes) {
  (void)bytes;
  return (int)clamp(smaller(call->threads, items), 1, MOST_THREADS);
}

// It is called with the lock, and returns with it.
static void take_run(task *of) {
  const int run = --of->untaken;
  pthread_mutex_unlock(&pool.lock);
  do_run(run, of->runs, of->items, of->work, of->job);
  pthread_mutex_lock(&pool.lock);
  if (--of->unfinished == 0) pthread_cond_broadcast(&pool.finished);
}

static void *help(void *unused) {
  pthread_mutex_lock(&pool.lock);
  for (;;) {
    while (!pool.offer || pool.offer->untaken == 0) pthread_cond_wait(&pool.offered, &pool.lock);
    take_run(pool.offer);
  }
  return unused;
}

// The caller takes runs too. So it finishes alone if no helper can be started, or if they are busy
// with another caller's task.
void karat_cpu_divide(int threads, int64_t items, double bytes, karat_cpu_work work,
                      const void *job) {
  if (items < 1) return;
  if (threads == 1 || bytes < BYTES_WORTH_A_TEAM) {
    do_every_run(threads, items, work, job);
    return;
  }
  task own = {work, job, items, threads, threads, threads};
  pthread_mutex_lock(&pool.lock);
  if (!pool.offer) pool.offer = &own;
  for (pthread_t helper;
       pool.helpers < threads - 1 && pthread_create(&helper, NULL, help, NULL) == 0; pool.helpers++)
    pthread_detach(helper);
  pthread_cond_broadcast(&pool.offered);
  while (own.untaken > 0) take_run(&own);
  while (own.unfinished > 0) pthread_cond_wait(&pool.finished, &pool.lock);
  if (pool.offer == &own) pool.offer = NULL;
  pthread_mutex_unlock(&pool.lock);
}
