// Uses //accelerated/neon as an application would, through its one header and with no worker. It
// runs the scene that its argument names, and prints what came of it for library_test.py.
#include <stdio.h>
#include <string.h>

#include "accelerated/neon/neon.h"

static karat_tensor tensor(karat_dtype dtype, karat_list shape, void *data) {
  return (karat_tensor){.dtype = dtype, .shape = shape, .data = data};
}

// Prints the status, and then the note or the elements of an f32 output.
static void show(const karat_call *call, karat_status status, int output) {
  printf("%s:", karat_statuses[status].name);
  const float *values = call->outputs[output].data;
  for (int64_t i = 0; status == KARAT_OK && i < karat_element_count(&call->outputs[output]); i++)
    printf(" %g", values[i]);
  printf("%s%s\n", status == KARAT_OK ? "" : " ", call->note);
}

// Through the entry point that needs no scratch. The last window is all subnormal.
static void pool(void) {
  float input[] = {1, 2, 4, 3, -5, -6, 1e-40f, 2e-40f, 0, 0, 0, 0, -7, -8, 0, 0}, output[4];
  karat_call call;
  karat_call_init(&call, KARAT_MAX_POOL2D);
  for (int axis = 0; axis < 2; axis++)
    call.params.pool.kernel[axis] = call.params.pool.stride[axis] = 2;
  call.inputs[0] = tensor(KARAT_F32, KARAT_LIST(1, 1, 2, 8), input);
  const karat_status status = karat_plan(&call);
  call.outputs[0].data = output;
  show(&call, status == KARAT_OK ? karat_neon_pool(&call) : status, 0);
}

// A slice that could be a view: first without an output, and then with one.
static void view(void) {
  float input[] = {1, 2, 3, 4, 5, 6}, output[4];
  karat_call call;
  karat_call_init(&call, KARAT_SLICE);
  call.params.slice = (karat_slice_params){KARAT_LIST(1, 0), KARAT_LIST(2, 2), 8};
  call.inputs[0] = tensor(KARAT_F32, KARAT_LIST(3, 2), input);
  if (karat_plan(&call) != KARAT_OK) return;
  if (karat_neon_run(&call) == KARAT_OK) printf("%s at %d\n", call.path, (int)call.view);
  call.outputs[0].data = output;
  show(&call, karat_neon_run(&call), 0);
}

// A reorder: first without its scratch, and then with it.
static void scratch(void) {
  int64_t indices[] = {7, 2, 7, 0}, sorted[4];
  float values[] = {1, 2, 3, 4}, output[4];
  _Alignas(64) char memory[64];
  karat_call call;
  karat_call_init(&call, KARAT_SPARSE_REORDER);
  call.params.sparse = (karat_sparse_params){.shape = KARAT_LIST(8), .order = KARAT_LIST(0)};
  call.inputs[0] = tensor(KARAT_I64, KARAT_LIST(4, 1), indices);
  call.inputs[1] = tensor(KARAT_F32, KARAT_LIST(4), values);
  if (karat_plan(&call) != KARAT_OK || karat_neon_scratch_bytes(&call) > sizeof memory) return;
  call.outputs[0].data = sorted;
  call.outputs[1].data = output;
  show(&call, karat_neon_run(&call), 1);
  call.note[0] = '\0';
  call.scratch.data = memory;
  show(&call, karat_neon_run(&call), 1);
}

// Repeats each row in turn, across the ends of the validator's chunks, on each of its screens.
static void seams(void) {
  enum { ROWS = 530, MOST_RANK = 3 };
  for (int64_t rank = 1; rank <= MOST_RANK; rank++) {
    int64_t indices[ROWS * MOST_RANK] = {0}, found = 0;
    for (int64_t row = 0; row < ROWS; row++) indices[row * rank] = row;
    karat_call call;
    karat_call_init(&call, KARAT_SPARSE_VALIDATE);
    call.params.sparse = (karat_sparse_params){{rank, {ROWS, 1, 1}}, .order = {rank, {0, 1, 2}}};
    call.inputs[0] = tensor(KARAT_I64, KARAT_LIST(ROWS, rank), indices);
    if (karat_plan(&call) != KARAT_OK) return;
    for (int64_t row = 1; row < ROWS; row++) {
      indices[row * rank]--;
      found += karat_neon_run(&call) == KARAT_REPEATED && call.error_index == row;
      indices[row * rank]++;
    }
    printf("%s: %d of %d\n", call.path, (int)found, ROWS - 1);
  }
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } scenes[] = {{"pool", pool}, {"view", view}, {"scratch", scratch}, {"seams", seams}};
  for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++) {
    if (strcmp(argv[1], scenes[i].name) != 0) continue;
    scenes[i].run();
    return 0;
  }
  return 2;
}
