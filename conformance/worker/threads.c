#include "conformance/worker/threads.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "conformance/wire/messages.h"

static void (*set_count)(int count);
static int most;

void karat_threads_prepare(void) {
  char count[8];
  (void)snprintf(count, sizeof count, "%d", KARAT_MAX_THREADS);
  // The user's own settings stand. Threads that spin would starve each other on fewer cores.
  (void)setenv("OMP_NUM_THREADS", count, false);
  (void)setenv("OMP_WAIT_POLICY", "passive", false);
}

int karat_threads_find(const char *library) {
  void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  int (*get_count)(void) = NULL;
  if (handle) *(void **)&get_count = dlsym(handle, "omp_get_max_threads");
  if (!get_count) return 0;
  most = get_count();
  *(void **)&set_count = dlsym(handle, "omp_set_num_threads");
  return most;
}

void karat_threads_use(int count) {
  if (set_count) set_count(count > 0 && count < most ? count : most);
}
