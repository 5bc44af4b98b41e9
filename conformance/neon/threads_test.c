// The POSIX threads of the NEON port, built for the host.
#include "accelerated/cpu/threads.h"

#include <glib.h>

#define THREADS 4
#define ITEMS 101
#define CALLS 300

static void count_items(const void *counts, int64_t first, int64_t end, int thread) {
  g_assert_cmpint(first, ==, start_of_run(thread, THREADS, ITEMS));
  for (; first < end; first++) ((int *)counts)[first]++;
}

static void *divide_often(void *unused) {
  int counts[ITEMS] = {0};
  for (int call = 1; call <= CALLS; call++) {
    karat_cpu_divide(THREADS, ITEMS, 1e9, count_items, counts);
    for (int i = 0; i < ITEMS; i++) g_assert_cmpint(counts[i], ==, call);
  }
  return unused;
}

static void two_callers_each_get_every_item_done_once(void) {
  GThread *other = g_thread_new(NULL, divide_often, NULL);
  divide_often(NULL);
  g_thread_join(other);
}

static _Atomic int arrived, threads_seen;

// Each run waits for the others, so each has a thread of its own.
static void meet(const void *goal, int64_t first, int64_t end, int thread) {
  (void)first, (void)end, (void)thread;
  static _Thread_local bool seen;
  threads_seen += !seen;
  seen = true;
  for (arrived++; arrived < *(const int *)goal;) g_thread_yield();
}

static void the_same_threads_serve_every_call(void) {
  for (int goal = THREADS; goal <= 20 * THREADS; goal += THREADS)
    karat_cpu_divide(THREADS, THREADS, 1e9, meet, &goal);
  g_assert_cmpint(threads_seen, ==, THREADS);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/threads/callers", two_callers_each_get_every_item_done_once);
  g_test_add_func("/threads/kept", the_same_threads_serve_every_call);
  return g_test_run();
}
