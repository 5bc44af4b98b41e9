// Varies the threads of a port that uses OpenMP, which need not know of it (GEN-8).
#ifndef KARAT_CONFORMANCE_WORKER_THREADS_H_
#define KARAT_CONFORMANCE_WORKER_THREADS_H_

// Before the port is loaded, so that what it sizes by the number of threads is large enough.
void karat_threads_prepare(void);

// Looks for OpenMP in the port's library and those that it needs, or with NULL in this program.
// Returns the most threads that it may have, or 0 if there is none.
int karat_threads_find(const char *library);

// At most as many as it started with. 0 means all of those.
void karat_threads_use(int count);

#endif  // KARAT_CONFORMANCE_WORKER_THREADS_H_
