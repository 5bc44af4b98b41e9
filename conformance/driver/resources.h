// The files that come with the driver: goldens, the spec, workers and built-in ports.
#ifndef KARAT_CONFORMANCE_DRIVER_RESOURCES_H_
#define KARAT_CONFORMANCE_DRIVER_RESOURCES_H_

#include "conformance/driver/error.h"
#include "karat/ops.h"

// The absolute path of a file, from its path in the repository. It need not exist.
char *karat_resource(const char *path);

// Free the contents with g_free().
bool karat_read_resource(const char *path, char **contents, GError **error);

// "POOL-4  the result is ...   docs/spec/pool.md", from the rule's heading in the spec.
char *karat_describe_rule(const char *rule, karat_op op);

#endif  // KARAT_CONFORMANCE_DRIVER_RESOURCES_H_
