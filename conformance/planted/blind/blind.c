#include "conformance/planted/blind/blind.h"

static const karat_run_function runs[KARAT_CHANGE_COUNT] = {
#define BLIND(name, ...) [KARAT_CHANGE_##name] = karat_blind_##name,
#include "conformance/planted/catalogue/blind.inc"
#undef BLIND
};

// Each glob of a blind fault begins with the whole name of an operation.
karat_run_function karat_blind_run(karat_change_id change, karat_op op) {
  const char *name = karat_ops[op].name;
  for (const char *glob = karat_changes[change].where; *glob; glob += strspn(glob, " ")) {
    if (strcspn(glob, "/") == strlen(name) && strncmp(glob, name, strlen(name)) == 0)
      return runs[change];
    glob += strcspn(glob, " ");
  }
  return NULL;
}
