#include "conformance/bench/workloads.h"

#include "conformance/bench/models.h"
#include "conformance/suite/registry.h"

GArray *karat_list_benchmarks(const GArray *calls) {
  karat_workloads all = {.cases = g_array_new(false, false, sizeof(karat_case))};
  for (guint i = 0; calls && i < calls->len; i++) {
    const karat_call *call = &g_array_index(calls, karat_call, i);
    all.family = karat_family_of(call->op);
    karat_add_own_workload(&all, call);
  }
  for (const karat_family_def *const *each = karat_families(); !calls && *each; each++) {
    all.family = *each;
    (all.family->list_workloads ? all.family->list_workloads : karat_add_layer_workloads)(&all);
    karat_add_model_workloads(&all);
  }
  return all.cases;
}
