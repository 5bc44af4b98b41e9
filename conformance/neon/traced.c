// The program that estimate.py traces. It runs each workload on the reference and on the NEON port,
// with a call of karat_mark() before and after each, and checks that the two agree. With an
// argument, it runs only the workloads whose "OPERATION TYPE" matches that glob.
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "accelerated/neon/neon.h"
#include "conformance/neon/workloads.h"
#include "karat/reference.h"

// The trace names the function of every block that runs.
void karat_mark(void);
__attribute__((noinline)) void karat_mark(void) { __asm__ volatile("" ::: "memory"); }

// 1 + 3 * 1000 instructions, for estimate.py to check its counting on.
static void run_known_loop(void) {
  karat_mark();
  __asm__ volatile("mov x9, #1000\n1: nop\nsubs x9, x9, #1\nb.ne 1b" ::: "x9", "cc");
  karat_mark();
}

static karat_status run_marked(karat_status (*run)(karat_call *call), karat_call *call) {
  karat_mark();
  const karat_status status = run(call);
  karat_mark();
  return status;
}

// One workload's memory. Running out of it ends the program.
static _Alignas(64) char arena[4 << 20];

static void *claim(size_t *used, size_t bytes) {
  char *start = arena + *used;
  *used += (bytes + 63) / 64 * 64;
  if (*used > sizeof arena) abort();
  return start;
}

// Elements are rows for sparse operations, inputs for pooling, and otherwise outputs.
static int64_t elements_of(const karat_workload *work, const karat_call *call) {
  if (work->entries > 0) return work->entries;
  const bool pools = karat_ops[work->op].family == KARAT_FAMILY_POOL;
  return karat_element_count(pools ? &call->inputs[0] : &call->outputs[0]);
}

static bool run_workload(const karat_workload *work) {
  const karat_op_info *op = &karat_ops[work->op];
  const int outputs = op->required_outputs + work->indices;
  karat_call expected;
  karat_workload_describe(work, &expected);
  if (karat_plan(&expected) != KARAT_OK) return false;
  size_t used = 0;
  for (int i = 0; i < op->input_count; i++)
    karat_input(&expected, i)->data = claim(&used, karat_byte_count(karat_input(&expected, i)));
  karat_workload_fill(work, &expected);
  karat_call got = expected;
  got.scratch.data = claim(&used, karat_neon_scratch_bytes(&got));
  for (int i = 0; i < outputs; i++) {
    expected.outputs[i].data = claim(&used, karat_byte_count(&got.outputs[i]));
    got.outputs[i].data = claim(&used, karat_byte_count(&got.outputs[i]));
  }

  if (run_marked(karat_reference_run, &expected) != KARAT_OK) return false;
  if (run_marked(karat_neon_run, &got) != KARAT_OK) return false;
  for (int i = 0; i < outputs; i++) {
    const karat_tensor *output = &got.outputs[i];
    if (memcmp(output->data, expected.outputs[i].data, karat_byte_count(output)) != 0) return false;
  }
  printf("%s\t%s\t%s\t%s\t%lld\n", op->name, karat_dtype_names[work->dtype], work->detail, got.path,
         (long long)elements_of(work, &got));
  return true;
}

int main(int argc, char **argv) {
  run_known_loop();
  for (size_t i = 0; i < karat_workload_count; i++) {
    const karat_workload *work = &karat_workloads[i];
    char name[KARAT_TEXT_SIZE];
    (void)snprintf(name, sizeof name, "%s %s", karat_ops[work->op].name,
                   karat_dtype_names[work->dtype]);
    if ((argc > 1 && fnmatch(argv[1], name, 0) != 0) || run_workload(work)) continue;
    (void)fprintf(stderr, "%s %s: refused, or not the reference's result\n", name, work->detail);
    return 1;
  }
  return 0;
}
