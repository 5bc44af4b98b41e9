// The files that come with the driver: goldens, the spec, workers and built-in ports.
#ifndef KARAT_CONFORMANCE_BASE_RESOURCES_H_
#define KARAT_CONFORMANCE_BASE_RESOURCES_H_

#include "conformance/base/error.h"

// The absolute path of a file, from its path in the repository. It need not exist.
char *karat_resource(const char *path);

// Free the contents with g_free().
bool karat_read_resource(const char *path, char **contents, GError **error);

#endif  // KARAT_CONFORMANCE_BASE_RESOURCES_H_
