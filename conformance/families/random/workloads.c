// What `karat bench` times.
#include "conformance/generator/workloads.h"

#include "conformance/families/random/family.h"
#include "reference/plan.h"

static karat_call fill_call(karat_op op, karat_dtype dtype, int64_t count) {
  karat_call call;
  karat_call_init(&call, op);
  call.params.random =
      (karat_random_params){dtype, KARAT_LIST(count), 0, op == KARAT_RANDOM_INT ? 1000 : 0};
  karat_describe(&call.inputs[0], KARAT_U64, KARAT_LIST(1));
  karat_describe(&call.inputs[1], KARAT_U64, KARAT_LIST(2));
  return call;
}

void karat_list_random_workloads(karat_workloads *all) {
  KARAT_EACH(op, KARAT_RANDOM_UNIFORM, KARAT_RANDOM_NORMAL, KARAT_RANDOM_TRUNCATED_NORMAL) {
    KARAT_EACH(count, 1, 2, 8)
    karat_add_workload(all, fill_call((karat_op)op, KARAT_F32, count * KARAT_MEGA), "fill/%dM",
                       (int)count);
    KARAT_EACH(dtype, KARAT_F16, KARAT_F64)
    karat_add_workload(all, fill_call((karat_op)op, (karat_dtype)dtype, KARAT_MEGA), "fill/1M");
  }
  karat_add_workload(all, fill_call(KARAT_RANDOM_BITS, KARAT_U32, KARAT_MEGA), "fill/1M");
  karat_add_workload(all, fill_call(KARAT_RANDOM_INT, KARAT_I32, KARAT_MEGA), "fill/1M");
  karat_add_layer_workloads(all);
}
