// One workload on several ports: each is verified, and then they take turns at being timed.
#ifndef KARAT_CONFORMANCE_BENCH_TIMING_H_
#define KARAT_CONFORMANCE_BENCH_TIMING_H_

#include "conformance/driver/session.h"

typedef struct karat_times {
  // Seconds a call, or 0 if it was not timed. `low` and `high` are the quartiles.
  double least, low, median, high, most;
  int rounds;
  bool port_timed;
} karat_times;

typedef struct karat_timed_port {
  const char *name;
  karat_session *session;
  bool peer;              // Its results are not judged. Peers come after the other ports.
  karat_level level;      // The least that passes. It is set here, unless one is given.
  karat_outcome outcome;  // A failure while it is being timed goes here too.
  karat_times times;
} karat_timed_port;

// Whether it has the workload and has not fallen short on it.
bool karat_is_still_running(const karat_timed_port *timed);

// `level` is NULL for each port's own claim. `limit` gets the time of memcpy or memset, unless the
// call is a view or no port with the host's memory was timed. A dry run makes only one timed call
// of each. False only if the run cannot go on.
bool karat_time_ports(const karat_case *workload, karat_timed_port *timed_ports, int count,
                      const karat_level *level, bool dry_run, karat_times *limit, GError **error);

#endif  // KARAT_CONFORMANCE_BENCH_TIMING_H_
