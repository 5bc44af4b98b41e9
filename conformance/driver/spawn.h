// Starts a worker.
#ifndef KARAT_CONFORMANCE_DRIVER_SPAWN_H_
#define KARAT_CONFORMANCE_DRIVER_SPAWN_H_

#include "conformance/base/error.h"

// `pipes` gets this side of its standard input, output and error.
bool karat_spawn(char **command, GPid *pid, int pipes[3], GError **error);

#endif  // KARAT_CONFORMANCE_DRIVER_SPAWN_H_
