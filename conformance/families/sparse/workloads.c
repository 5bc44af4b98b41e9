// What `karat bench` times.
#include "conformance/generator/workloads.h"

#include "conformance/families/sparse/family.h"
#include "reference/plan.h"

#define SHUFFLE INT64_C(2654435761)  // A prime, so that its multiples meet every remainder.
#define EXTENT 4096                  // Of each dimension of a sparse tensor but the first.

static karat_call sparse_call(karat_op op, int64_t rank, int64_t entries) {
  karat_call call;
  karat_call_init(&call, op);
  karat_sparse_params *params = &call.params.sparse;
  params->shape =
      rank == 2 ? KARAT_LIST(3 * entries / EXTENT + 1, EXTENT) : KARAT_LIST(8, EXTENT, EXTENT);
  if (op != KARAT_SPARSE_TO_DENSE)
    params->order = rank == 2 ? KARAT_LIST(0, 1) : KARAT_LIST(0, 1, 2);
  params->validate_indices = false;
  karat_describe(&call.inputs[0], KARAT_I64, KARAT_LIST(entries, rank));
  karat_describe(&call.inputs[1], KARAT_F32, KARAT_LIST(entries));
  karat_describe(&call.inputs[2], KARAT_F32, (karat_list){0});
  return call;
}

// Every third position: in order for validation, each once for reorder, and else any of them.
bool karat_fill_sparse_workload(karat_call *call, int input, karat_rng *rng) {
  if (input > 0) return false;
  const karat_tensor *indices = call->inputs;
  const int64_t entries = indices->shape.at[0], rank = indices->shape.at[1];
  int64_t *coordinates = indices->data;
  for (int64_t row = 0; row < entries; row++) {
    int64_t position = 3 * (call->op == KARAT_SPARSE_VALIDATE  ? row
                            : call->op == KARAT_SPARSE_REORDER ? row * SHUFFLE % entries
                                                               : karat_rng_below(rng, entries));
    for (int64_t dim = rank - 1; dim > 0; dim--, position /= EXTENT)
      coordinates[row * rank + dim] = position % EXTENT;
    coordinates[row * rank] = position;
  }
  return true;
}

void karat_list_sparse_workloads(karat_workloads *all) {
  for (int64_t power = 4, rows = 10000; power <= 7; power++, rows *= 10) {
    karat_add_workload(all, sparse_call(KARAT_SPARSE_VALIDATE, 2, rows), "rank2/1e%d", (int)power);
    if (power % 2) continue;
    karat_add_workload(all, sparse_call(KARAT_SPARSE_VALIDATE, 3, rows), "rank3/1e%d", (int)power);
    karat_add_workload(all, sparse_call(KARAT_SPARSE_TO_DENSE, 2, rows), "rank2/1e%d", (int)power);
    karat_add_workload(all, sparse_call(KARAT_SPARSE_REORDER, 2, rows), "rank2/1e%d", (int)power);
  }
  karat_add_layer_workloads(all);
}
