// What a family's list of workloads is made with. An id is OP/TYPE/WHAT/SIZE (docs/performance.md).
#ifndef KARAT_CONFORMANCE_GENERATOR_WORKLOADS_H_
#define KARAT_CONFORMANCE_GENERATOR_WORKLOADS_H_

#include "conformance/generator/family.h"

#define KARAT_MEGA (INT64_C(1) << 20)
#define KARAT_IN_CACHE \
  KARAT_MEGA  // Bytes: about what the second level holds, or a little of the third.
#define KARAT_IN_MEMORY (96 * KARAT_MEGA)  // Several times a core's share of any third level.
#define KARAT_LAYER "layer"                // The size of a workload that is as its model has it.

static inline const char *karat_place_of(int64_t bytes) {
  return bytes == KARAT_IN_CACHE ? "cache" : "memory";
}

struct karat_workloads {
  const karat_family_def *family;
  GArray *cases;  // Of karat_case.
};

// Its inputs are ordinary numbers that repeat, or else the family's `fill_workload`.
karat_case karat_workload_of(const karat_family_def *family, karat_call call);

// Adds one of those, and names it after "OP/TYPE/". The case is good until the next is added.
G_GNUC_PRINTF(3, 4)
karat_case *karat_add_workload(karat_workloads *all, karat_call call, const char *format, ...);

// These have the most usual data of the call's own cases, which suits any shape.
void karat_add_tested_workload(karat_workloads *all, const karat_call *call, const char *name,
                               const char *size);
void karat_add_layer_workloads(karat_workloads *all);
void karat_add_own_workload(karat_workloads *all, const karat_call *call);

#endif  // KARAT_CONFORMANCE_GENERATOR_WORKLOADS_H_
