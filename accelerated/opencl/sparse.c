// The host's side of kernels/sparse.cl and kernels/sort.cl. Every operation starts with the check,
// which also tells whether there is anything to sort.
#include "accelerated/opencl/device.h"
#include "accelerated/opencl/families.h"
#include "accelerated/opencl/launch.h"
#include "accelerated/opencl/status.h"
#include "reference/plan.h"

#define NO_ROW INT64_MAX
#define ANY_FAULT ((1 << KARAT_FAULT_KINDS) - 1)

typedef struct job {
  karat_call *call;
  karat_sparse_arguments sparse;
  karat_address table, indices, values;
  karat_address sorted;  // The numbers of the rows in their order, or null if they are in it.
  int64_t first_faults[KARAT_FAULT_KINDS];
} job;

// Two lists of the numbers of the rows, between which the merges alternate.
size_t karat_opencl_sparse_scratch(const karat_call *call) {
  const bool may_sort = call->op == KARAT_SPARSE_REORDER || (call->op == KARAT_SPARSE_TO_DENSE &&
                                                             !call->params.sparse.validate_indices);
  return may_sort ? 2 * sizeof(cl_long) * (size_t)call->inputs[0].shape.at[0] : 0;
}

static bool create_table(job *work) {
  const karat_sparse_params *params = &work->call->params.sparse;
  karat_sparse_table table = {0};
  for (int kind = 0; kind < KARAT_FAULT_KINDS; kind++) table.first_faults[kind] = CL_UINT_MAX;
  for (int64_t dim = 0; dim < params->shape.length; dim++) {
    table.shape[dim] = params->shape.at[dim];
    table.order[dim] = work->call->op == KARAT_SPARSE_TO_DENSE ? dim : params->order.at[dim];
  }
  cl_int error = CL_SUCCESS;
  work->table.buffer =
      clCreateBuffer(karat_opencl_context(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof table,
                     &table, &error);
  return karat_opencl_check(work->call->note, "clCreateBuffer", error);
}

// Finds the first row with each kind of fault, up to the launch that has one of the `final` kinds.
static bool check_rows(job *work, int final) {
  const int64_t entries = work->sparse.entries, most = karat_opencl_items_per_launch();
  int found = 0;
  for (karat_items rows = {0}; rows.first < entries && !(found & final); rows.first = rows.end) {
    rows.end = entries - rows.first > most ? rows.first + most : entries;
    const karat_launch launch = {.kernel = "check_rows",
                                 KARAT_ARGUMENTS(work->sparse),
                                 .tensors = {work->table, work->indices},
                                 .items = rows};
    cl_uint places[KARAT_FAULT_KINDS];
    if (!karat_opencl_enqueue(work->call, launch) ||
        !KARAT_CL(work->call->note, clEnqueueReadBuffer, karat_opencl_queue(), work->table.buffer,
                  CL_TRUE, offsetof(karat_sparse_table, first_faults), sizeof places, places, 0,
                  NULL, NULL)) {
      return false;
    }
    // A kind that an earlier launch found is settled, so the table is never reset.
    for (int kind = 0; kind < KARAT_FAULT_KINDS; kind++) {
      if (found >> kind & 1 || places[kind] == CL_UINT_MAX) continue;
      found |= 1 << kind;
      work->first_faults[kind] = rows.first + places[kind];
    }
  }
  return true;
}

static bool has_fault(const job *work, int kind) { return work->first_faults[kind] != NO_ROW; }

// SPARSE-3.
static karat_status validate(job *work) {
  static const karat_status errors[] = {KARAT_OUT_OF_BOUNDS, KARAT_OUT_OF_ORDER, KARAT_REPEATED};
  if (!check_rows(work, ANY_FAULT)) return KARAT_FAILED;
  int first = 0;
  for (int kind = 1; kind < KARAT_FAULT_KINDS; kind++) {
    if (work->first_faults[kind] < work->first_faults[first]) first = kind;
  }
  if (!has_fault(work, first)) return KARAT_OK;
  work->call->error_index = work->first_faults[first];
  return karat_refuse(work->call, errors[first], "row %" PRId64 " is %s", work->call->error_index,
                      karat_statuses[errors[first]].name);
}

static bool sort_rows(job *work) {
  if (!has_fault(work, KARAT_FAULT_ORDER)) return true;
  karat_sparse_arguments sparse = work->sparse;
  const karat_address lists[2] = {
      karat_address_of(&work->call->scratch),
      karat_address_in(&work->call->scratch, sparse.entries * (int64_t)sizeof(cl_long))};
  karat_launch launch = {.kernel = "sort_runs",
                         KARAT_ARGUMENTS(sparse),
                         .tensors = {work->table, work->indices, lists[0]},
                         .items = {0, karat_divide_up(sparse.entries, KARAT_ROWS_PER_ITEM)}};
  if (!karat_opencl_enqueue(work->call, launch)) return false;

  int current = 0;
  launch.kernel = "merge_runs";
  for (sparse.run = KARAT_ROWS_PER_ITEM; sparse.run < sparse.entries; sparse.run *= 2) {
    launch.tensors[2] = lists[current];
    current = !current;
    launch.tensors[3] = lists[current];
    if (!karat_opencl_enqueue(work->call, launch)) return false;
  }
  work->sorted = lists[current];
  return true;
}

// SPARSE-8.
static karat_status check_bounds(job *work) {
  if (!check_rows(work, 1 << KARAT_FAULT_BOUNDS)) return KARAT_FAILED;
  if (!has_fault(work, KARAT_FAULT_BOUNDS)) return KARAT_OK;
  return karat_refuse(work->call, KARAT_SCATTER_OUT_OF_BOUNDS, "row %" PRId64 " is out of bounds",
                      work->first_faults[KARAT_FAULT_BOUNDS]);
}

// SPARSE-7.
static karat_status to_dense(job *work) {
  karat_call *call = work->call;
  const karat_status status =
      call->params.sparse.validate_indices ? validate(work) : check_bounds(work);
  if (status != KARAT_OK) return status;
  if (!sort_rows(work)) return KARAT_FAILED;

  const karat_address output = karat_address_of(&call->outputs[0]);
  const int64_t bytes = (int64_t)karat_byte_count(&call->outputs[0]);
  const int64_t pieces =
      bytes ? karat_divide_up((int64_t)(output.offset % KARAT_PIECE) + bytes, KARAT_PIECE) : 0;
  work->sparse.dense_bytes = bytes;
  // The check compares only neighbours, so rows out of order may hide some.
  work->sparse.has_repeats = has_fault(work, KARAT_FAULT_REPEAT) || work->sorted.buffer;
  const karat_launch fill = {.kernel = "fill_default",
                             KARAT_ARGUMENTS(work->sparse),
                             .tensors = {karat_address_of(&call->inputs[2]), output},
                             .items = {0, pieces}};
  const karat_launch scatter = {
      .kernel = "scatter_values",
      KARAT_ARGUMENTS(work->sparse),
      .tensors = {work->table, work->indices, work->sorted, work->values, output},
      .items = {0, work->sparse.entries}};
  call->path = work->sorted.buffer ? "sort, scatter_values" : "scatter_values";
  return karat_opencl_enqueue(call, fill) && karat_opencl_enqueue(call, scatter) ? KARAT_OK
                                                                                 : KARAT_FAILED;
}

// SPARSE-9.
static karat_status reorder(job *work) {
  karat_call *call = work->call;
  if (!check_rows(work, 1 << KARAT_FAULT_ORDER) || !sort_rows(work)) return KARAT_FAILED;
  const karat_launch launch = {
      .kernel = "permute_entries",
      KARAT_ARGUMENTS(work->sparse),
      .tensors = {work->table, work->indices, work->sorted, work->values,
                  karat_address_of(&call->outputs[0]), karat_address_of(&call->outputs[1])},
      .items = {0, work->sparse.entries * (int64_t)work->sparse.columns.value}};
  call->path = work->sorted.buffer ? "sort, permute_entries" : "permute_entries";
  return karat_opencl_enqueue(call, launch) ? KARAT_OK : KARAT_FAILED;
}

karat_status karat_opencl_enqueue_sparse(karat_call *call) {
  const int64_t rank = call->params.sparse.shape.length;
  job work = {.call = call,
              .sparse = {.entries = call->inputs[0].shape.at[0],
                         .rank = rank,
                         .value_bytes = (int64_t)karat_dtype_size(karat_call_type(call)),
                         .columns = karat_divisor_of(rank > 0 ? (uint64_t)rank : 1)},
              .indices = karat_address_of(&call->inputs[0]),
              .values = karat_address_of(&call->inputs[1]),
              .first_faults = {NO_ROW, NO_ROW, NO_ROW}};
  call->path = "check_rows";
  if (!create_table(&work)) return KARAT_FAILED;
  const karat_status status = call->op == KARAT_SPARSE_VALIDATE   ? validate(&work)
                              : call->op == KARAT_SPARSE_TO_DENSE ? to_dense(&work)
                                                                  : reorder(&work);
  // OpenCL keeps the table until the kernels are done with it.
  char *note = status == KARAT_FAILED ? NULL : call->note;
  return KARAT_CL(note, clReleaseMemObject, work.table.buffer) ? status : KARAT_FAILED;
}
