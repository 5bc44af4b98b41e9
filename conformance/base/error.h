// Why the driver could not do what was asked. The command prints the message and ends with
// status 2.
#ifndef KARAT_CONFORMANCE_BASE_ERROR_H_
#define KARAT_CONFORMANCE_BASE_ERROR_H_

#include <glib.h>
#include <stdbool.h>

enum {
  KARAT_ERROR_FATAL,
  KARAT_ERROR_UNAVAILABLE  // A sound port that this machine cannot run.
};

#define KARAT_ERROR g_quark_from_static_string("karat")

// Each sets the error, and is false.
#define KARAT_FAIL(error, ...) \
  (g_set_error(error, KARAT_ERROR, KARAT_ERROR_FATAL, __VA_ARGS__), false)
#define KARAT_UNAVAILABLE(error, ...) \
  (g_set_error(error, KARAT_ERROR, KARAT_ERROR_UNAVAILABLE, __VA_ARGS__), false)

#define KARAT_INTERRUPTED(error) KARAT_FAIL(error, "interrupted")

#endif  // KARAT_CONFORMANCE_BASE_ERROR_H_
