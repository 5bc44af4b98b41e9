// What `karat bench` times.
#include "conformance/generator/workloads.h"

#include "conformance/families/slice/family.h"
#include "reference/plan.h"

karat_call karat_rows_call(int64_t rows, int64_t width, int64_t begin, int64_t size) {
  karat_call call;
  karat_call_init(&call, KARAT_SLICE);
  karat_describe(&call.inputs[0], KARAT_F32, KARAT_LIST(rows, width));
  call.params.slice.begin = KARAT_LIST(0, begin);
  call.params.slice.size = KARAT_LIST(rows, size);
  return call;
}

void karat_list_slice_workloads(karat_workloads *all) {
  KARAT_EACH(bytes, KARAT_IN_CACHE, KARAT_IN_MEMORY) {
    karat_add_workload(all, karat_rows_call(bytes / 4096, 1024, 0, 1024), "view/%s",
                       karat_place_of(bytes));
    KARAT_EACH(size, 16, 64, 1024) {
      const int64_t rows = bytes / 4 / size;
      karat_add_workload(all, karat_rows_call(rows, size + 16, 16, size), "rows_%dB_aligned/%s",
                         4 * (int)size, karat_place_of(bytes));
      karat_case_offsets(
          karat_add_workload(all, karat_rows_call(rows, size + 3, 1, size),
                             "rows_%dB_misaligned/%s", 4 * (int)size, karat_place_of(bytes)),
          8, 20);
    }
  }
  karat_add_layer_workloads(all);
}
