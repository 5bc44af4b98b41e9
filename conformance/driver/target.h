// From what the user calls a port to the command that starts its worker.
#ifndef KARAT_CONFORMANCE_DRIVER_TARGET_H_
#define KARAT_CONFORMANCE_DRIVER_TARGET_H_

#include "conformance/base/error.h"
#include "conformance/driver/adapters.h"

typedef struct karat_target {
  const char *port;      // A built-in name, or the path of a library; NULL if it is in the worker.
  const char *worker;    // Replaces the worker, or NULL.
  const char *launcher;  // Shell words to put before the worker, or NULL.
} karat_target;

// The names of the built-in ports, sorted. Free them with g_strfreev().
char **karat_builtin_ports(GError **error);

// NULL unless the target is another library's name.
const karat_adapter *karat_target_adapter(const karat_target *target);

bool karat_target_is_python(const karat_target *target);

// The interpreter that runs a port in a .py file.
const char *karat_python(void);

// NULL on error. `emulated` says whether the launcher is QEMU or Oclgrind.
char **karat_target_command(const karat_target *target, double timeout, bool *emulated,
                            GError **error);

// Makes it KARAT_ERROR_UNAVAILABLE if a built-in port did not start for want of a system library.
void karat_target_excuse(const karat_target *target, GError *error);

// The SHA-256 of a file, in hex. NULL on error.
char *karat_digest_of_file(const char *path, GError **error);

// What a built-in port needs of a machine, or NULL.
char *karat_target_needs(const char *port);

#endif  // KARAT_CONFORMANCE_DRIVER_TARGET_H_
