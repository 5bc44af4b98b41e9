// What a run is asked to do. docs/command.md describes the option that sets each member.
#ifndef KARAT_CONFORMANCE_RUN_CONFIG_H_
#define KARAT_CONFORMANCE_RUN_CONFIG_H_

#include "conformance/cases/choice.h"

#define KARAT_DEFAULT_TIMEOUT 20
#define KARAT_DEFAULT_MEMORY 12
#define KARAT_MAX_JOBS 256

typedef struct karat_run_config {
  char **ports;     // Up to a NULL. With none, each built-in port that can run here.
  char **required;  // The same, or NULL.
  char **ops;       // Files of formulas, likewise.
  char *worker, *launcher;
  karat_choice choice;
  double fresh;  // Seconds, or 0 for the fixed cases.
  int64_t seed;
  double within;  // Seconds, or 0 for no limit.
  bool has_level;
  karat_level level;
  int jobs;
  double timeout, memory;  // Seconds and gigabytes.
  char *waivers;           // The path that the record's waivers were read from, if any.
  char *reproducers;       // A folder that exists, or NULL.
  gboolean no_guard_pages, fail_fast, no_diagnosis;
} karat_run_config;

#endif  // KARAT_CONFORMANCE_RUN_CONFIG_H_
