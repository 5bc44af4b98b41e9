// For a port that times itself. It needs POSIX: compile with -D_DEFAULT_SOURCE under -std=c11.
#ifndef KARAT_REFERENCE_INCLUDE_KARAT_CLOCK_H_
#define KARAT_REFERENCE_INCLUDE_KARAT_CLOCK_H_

#include <time.h>

#include "karat/port.h"

static inline bool karat_is_timed(const karat_call *call) { return call->timed; }

// Seconds since some moment.
static inline double karat_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif  // KARAT_REFERENCE_INCLUDE_KARAT_CLOCK_H_
