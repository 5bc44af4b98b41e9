#include "conformance/planted/proof/conventional.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "conformance/base/resources.h"
#include "conformance/diagnosis/known_faults.h"
#include "conformance/families/pool/recipe.h"
#include "conformance/families/random/recipe.h"
#include "conformance/families/slice/recipe.h"
#include "conformance/families/sparse/recipe.h"
#include "conformance/families/winograd/recipe.h"
#include "conformance/judge/comparison.h"
#include "conformance/suite/registry.h"

#define TOLERANCE 1e-3
#define ROOM (4 << 20)  // For each tensor, which lies in the middle of it.

// In each family: small, round, odd, large, and one with the options set.

// One list here has cases of every family.
static karat_sink *for_family(karat_sink *sink, karat_family family) {
  sink->family = karat_families()[family];
  return sink;
}

static void list_random(karat_sink *sink, karat_case fill) {
  const karat_list shapes[] = {KARAT_LIST(10), KARAT_LIST(32, 32), KARAT_LIST(7, 13),
                               KARAT_LIST(10000), KARAT_LIST(2, 3, 4, 5)};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
    karat_emit_fill(sink, fill, shapes[i],
                    (karat_fill_state){.has_key = true, .key = 42 + i, .boundary = 128}, "seeded");
}

static void list_moves(karat_sink *sink, int64_t dtype) {
  const karat_list slices[][4] = {
      {KARAT_LIST(10), KARAT_LIST(2), KARAT_LIST(5), KARAT_LIST(2)},
      {KARAT_LIST(32, 32), KARAT_LIST(8, 0), KARAT_LIST(16, 32), KARAT_LIST(1, 1)},
      {KARAT_LIST(7, 13), KARAT_LIST(1, 2), KARAT_LIST(5, 9), KARAT_LIST(2, 3)},
      {KARAT_LIST(2, 16, 32, 32), KARAT_LIST(0, 4, 0, 8), KARAT_LIST(2, 8, 32, 16),
       KARAT_LIST(1, 1, 2, 1)},
      {KARAT_LIST(4, 5, 6), KARAT_LIST(1, 1, 1), KARAT_LIST(2, 3, -1), KARAT_LIST(1, 1, -1)}};
  for (size_t i = 0; i < G_N_ELEMENTS(slices); i++) {
    const karat_list *slice = slices[i];
    karat_emit_slice(for_family(sink, KARAT_FAMILY_SLICE),
                     karat_slice_case(KARAT_SLICE, dtype, slice[0]), slice[1], slice[2], 64);
    karat_list begin = slice[1], end = begin;
    for (int64_t dim = 0; dim < end.length; dim++) end.at[dim] += slice[2].at[dim];
    if (i == 4) begin.at[2] = -1;
    karat_emit_strided_slice(sink, karat_slice_case(KARAT_STRIDED_SLICE, dtype, slice[0]), begin,
                             end, slice[3]);

    const int64_t rows = (const int64_t[]){3, 64, 17, 1000, 20}[i];
    for (karat_op op = KARAT_SPARSE_VALIDATE; op <= KARAT_SPARSE_REORDER; op++)
      karat_emit_sparse(
          for_family(sink, KARAT_FAMILY_SPARSE), karat_sparse_case(op, dtype, slice[0]), rows,
          (karat_index_recipe){.disorder =
                                   op == KARAT_SPARSE_REORDER ? KARAT_SHUFFLED : KARAT_ASCENDING});
  }
  // A validator needs something to refuse.
  KARAT_EACH(kind, KARAT_THE_EXTENT, KARAT_REPEAT, KARAT_SWAP) {
    karat_emit_sparse(for_family(sink, KARAT_FAMILY_SPARSE),
                      karat_sparse_case(KARAT_SPARSE_VALIDATE, dtype, KARAT_LIST(10, 10)), 5,
                      (karat_index_recipe){.defects = {{(karat_defect_kind)kind, 2, 0}}});
  }
}

static void list_cases(karat_sink *sink) {
  KARAT_EACH(rows, 1, 16, 13, 1000, 100) {
    const karat_case blocks = karat_blocks_case(rows);
    karat_emit(for_family(sink, KARAT_FAMILY_RANDOM), &blocks, "u32/%" PRId64, rows);
  }
  karat_for_each_fill(sink, list_random);
  KARAT_EACH(dtype, KARAT_SIZED_TYPES, KARAT_BF16, KARAT_I64) list_moves(sink, dtype);
  // Images, channels, the side, and for pooling the kernel, stride and pad; then filters.
  static const int64_t shapes[5][7] = {{1, 1, 4, 2, 2, 0, 1},
                                       {2, 16, 32, 2, 2, 0, 16},
                                       {2, 3, 13, 3, 2, 1, 5},
                                       {1, 64, 28, 3, 2, 1, 32},
                                       {2, 8, 7, 3, 1, 1, 8}};
  for (int variant = 0; variant < 60; variant++) {
    const int64_t *shape = shapes[variant % 5], pad = shape[5];
    const karat_pool_axis axis = {shape[2], shape[3], shape[4], 1, pad, pad};
    karat_emit_pooling(
        for_family(sink, KARAT_FAMILY_POOL),
        (karat_pooling){KARAT_MAX_POOL2D + variant / 30, variant / 10 % 3, variant / 5 % 2,
                        shape[0], shape[1], axis, axis, .ceil_mode = variant % 5 == 4,
                        .count_include_pad = variant % 5 == 4});
    const int64_t side = MIN(shape[2], 14) + 2 * pad - 2;
    karat_emit_convolution(
        for_family(sink, KARAT_FAMILY_WINOGRAD),
        (karat_convolution){KARAT_WINOGRAD_INPUT + variant / 15, variant / 5 % 3, shape[0], side,
                            side, shape[1], shape[6], .padding = {pad, pad, pad, pad}});
  }
}

// Aligned and zeroed, like fresh memory from an allocator, and at a new address each time.
static void *ordinary_memory(void) {
  char *room =
      mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  g_assert(room != MAP_FAILED);
  return room + ROOM / 2;
}

static bool all_close(const karat_tensor *expected, const karat_tensor *got) {
  if (!karat_lists_equal(&expected->shape, &got->shape)) return false;
  if (!karat_is_real(expected->dtype))
    return memcmp(expected->data, got->data, karat_byte_count(got)) == 0;
  for (int64_t i = 0; i < karat_element_count(got); i++) {
    const double wanted = karat_real_at(expected, i);
    if (!(fabs(karat_real_at(got, i) - wanted) <= TOLERANCE + TOLERANCE * fabs(wanted)))
      return false;
  }
  return true;
}

static void fill_normal(karat_tensor *tensor, karat_rng *rng) {
  if (tensor->dtype != KARAT_F64) {
    karat_fill_pattern(tensor, KARAT_BELL, rng);
    return;
  }
  float value;
  for (int64_t i = 0; i < karat_element_count(tensor); i++) {
    karat_set_pattern(&(karat_tensor){.dtype = KARAT_F32, .data = &value}, 0, KARAT_BELL, rng);
    ((double *)tensor->data)[i] = value;
  }
}

typedef struct expectation {
  char *op_and_type;
  karat_call call;  // With the reference's outputs.
  karat_status status;
} expectation;

static bool expect(const karat_case *listed, void *all) {
  expectation one = {
      .op_and_type =
          g_strndup(listed->id, (gsize)(strchr(strchr(listed->id, '/') + 1, '/') - listed->id))};
  karat_case_build(listed, &one.call);
  karat_rng rng = karat_rng_from(listed->id);
  for (int i = 0; i < karat_ops[one.call.op].input_count && karat_ops[one.call.op].moves_data;
       i++) {
    if (karat_is_real(one.call.inputs[i].dtype)) fill_normal(&one.call.inputs[i], &rng);
  }
  one.status = karat_expect(&one.call, true);
  g_array_append_val(all, one);
  return true;
}

static bool passes(const karat_port *port, const expectation *one) {
  const karat_op_info *op = &karat_ops[one->call.op];
  const karat_kernel *kernel = &port->kernels[one->call.op];
  karat_call call = one->call;
  if (kernel->plan(&call) != KARAT_OK) return false;
  call.threads = 4;
  for (int i = 0; i < op->input_count; i++)
    call.inputs[i].data =
        memcpy(ordinary_memory(), one->call.inputs[i].data, karat_byte_count(&call.inputs[i]));
  for (int i = 0; i < op->output_count; i++) call.outputs[i].data = ordinary_memory();
  if (kernel->scratch_bytes) call.scratch.data = ordinary_memory();

  if (call.view >= 0) call.outputs[0].data = (char *)call.inputs[0].data + call.view;
  const karat_status status = call.view >= 0 ? KARAT_OK : kernel->run(&call);
  if (status != KARAT_OK || one->status != KARAT_OK) return status == one->status;
  for (int i = 0; i < op->output_count; i++) {
    if (!all_close(&one->call.outputs[i], &call.outputs[i])) return false;
  }
  return true;
}

// Going by the operation and type alone, since the rest of a glob is about the suite's own ids.
static bool concerns(char **globs, const expectation *one) {
  for (char **glob = globs; *glob; glob++) {
    g_auto(GStrv) parts = g_strsplit(*glob, "/", 3);
    g_autofree char *head = g_strjoin("/", parts[0], parts[1], NULL);
    if (g_pattern_match_simple(head, one->op_and_type)) return true;
  }
  return false;
}

static bool passes_all(const karat_change *change, const GArray *all) {
  g_setenv("KARAT_PLANTED", change->name, true);
  g_autofree char *path = karat_resource("conformance/planted/libplanted.so");
  const karat_port *(*get_port)(void);
  *(void **)&get_port = dlsym(dlopen(path, RTLD_NOW | RTLD_LOCAL), "karat_get_port");
  const karat_port *port = get_port();
  g_auto(GStrv) globs = karat_globs_of(change);
  for (guint i = 0; i < all->len; i++) {
    const expectation *one = &g_array_index(all, expectation, i);
    if (concerns(globs, one) && !passes(port, one)) return false;
  }
  return true;
}

// In a process of its own, so that a crash is a failure.
bool karat_fails_conventional_test(const karat_change *change) {
  static GArray *all;
  if (!all) {
    all = g_array_new(false, false, sizeof(expectation));
    list_cases(&(karat_sink){
        .choice = &(karat_choice){.depth = KARAT_FULL}, .visit = expect, .context = all});
  }
  const pid_t child = fork();
  if (child == 0) _exit(!passes_all(change, all));
  int status = 0;
  const pid_t ended = child < 0 ? child : waitpid(child, &status, 0);
  g_assert_cmpint(ended, >, 0);
  return status != 0;
}
