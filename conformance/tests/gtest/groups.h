// The driver, as the googletest shim sees it: one port, and the groups of cases of some families.
#ifndef KARAT_CONFORMANCE_TESTS_GTEST_GROUPS_H_
#define KARAT_CONFORMANCE_TESTS_GTEST_GROUPS_H_

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The cases whose ids begin with OP/TYPE/. In a sample an operation is one group, of the type
// "sample".
typedef struct karat_group {
  char *op, *type;
} karat_group;

typedef struct karat_group_options {
  bool no_guard_pages;
  bool sample;      // Only a sixteenth of the cases.
  bool few_large;   // Only a sixteenth of those that costly.h names.
  bool only_large;  // No others.
  bool bounded;     // A kernel that claims only this level passes with it.
  bool unlisted;    // The karat command knows the port only through this test's runfiles.
} karat_group_options;

// Starts the port, and lists the groups of the families, whose names have commas between them. The
// list ends with a NULL `op`. If it cannot, it says why on standard error and returns NULL.
const karat_group *karat_groups_open(const char *port, const char *families,
                                     karat_group_options options);
void karat_groups_close(void);

typedef struct karat_group_result {
  int64_t ran, failed, unsupported;
  const char *explanation;  // Of the first failures. It lives until the next call.
} karat_group_result;

// A built-in port must be exact unless the options allow less, and must not decline a call that one
// of its kernels matches.
karat_group_result karat_group_run(const karat_group *group);

#ifdef __cplusplus
}
#endif

#endif  // KARAT_CONFORMANCE_TESTS_GTEST_GROUPS_H_
