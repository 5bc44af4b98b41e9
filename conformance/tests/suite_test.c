// What must hold of the whole list of cases.
#include <math.h>
#include <string.h>

#include "conformance/cases/crop.h"
#include "conformance/cases/huge.h"
#include "conformance/judge/comparison.h"
#include "conformance/judge/judge.h"
#include "conformance/suite/conventions.h"
#include "conformance/suite/walk.h"
#include "reference/random/philox.h"

// Normally an element with the reference's bits is not put to the bound at all.
static bool reference_is_within_bound(const karat_case *visited, void *judged) {
  const karat_op_rules *rules = karat_rules_of(visited->call.op);
  if (!rules->bound && !rules->truth) return true;
  karat_call call;
  karat_case_build(visited, &call);
  g_autoptr(GString) lines = g_string_new(NULL);
  g_auto(karat_comparison) comparison = {.call = &call,
                                         .got = call.outputs,
                                         .output_count = karat_ops[call.op].output_count,
                                         .poison = -1,
                                         .judge_all = true,
                                         .lines = lines};
  if (karat_expect(&call, true) == KARAT_OK && karat_apply_bound(rules, &comparison))
    ++*(int *)judged;
  if (lines->len > 0) g_test_fail_printf("%s: %s", visited->id, lines->str);
  karat_call_release(&call);
  return !g_test_failed();
}

static void the_reference_meets_its_own_bounds(void) {
  int judged = 0;
  karat_walk_cases(&(karat_choice){.excluded = (char *[]){KARAT_LARGE_CASES, NULL}},
                   reference_is_within_bound, &judged);
  g_assert_cmpint(judged, >, 15000);
}

typedef struct impostors {
  GHashTable *groups;  // For each OP/TYPE: whether some case has failed zeros, and a copy.
  int cases, passed;
} impostors;

// Whether the reference's output tells at all: it has normal numbers, and is not what it is given.
static bool is_telling(const karat_call *call, const karat_tensor *impostor) {
  const karat_tensor *output = &call->outputs[0];
  const double floor = 64 * karat_format_of(output->dtype)->smallest_normal;
  for (int64_t i = 0; i < karat_element_count(output); i++) {
    const double value = karat_real_at(output, i), other = karat_real_at(impostor, i);
    if (fabs(value) > floor && fabs(value - other) > fabs(value) / 2) return true;
  }
  return false;
}

static bool try_impostors(const karat_case *visited, void *context) {
  impostors *work = context;
  if (karat_elements_of(&visited->call) > 1 << 18) return true;
  karat_call call;
  karat_case_build(visited, &call);
  const bool judged =
      karat_expect(&call, true) == KARAT_OK && karat_byte_count(&call.outputs[0]) <= 1 << 16;
  g_autofree char *group =
      g_strndup(visited->id, (gsize)(strchr(strchr(visited->id, '/') + 1, '/') - visited->id));
  const size_t size = judged ? karat_byte_count(&call.outputs[0]) : 0,
               input_size = karat_byte_count(&call.inputs[0]);
  for (int copies = 0; copies <= (input_size > 0) && size > 0; copies++) {
    g_autofree char *data = g_malloc0(size);
    for (size_t i = 0; copies && i < size; i++)
      data[i] = ((const char *)call.inputs[0].data)[i % input_size];
    karat_result result = {.view = KARAT_COPY, .output_count = 1, .outputs = {call.outputs[0]}};
    result.outputs[0].data = data;
    // A group must fail it even with flushing declared, which widens the bounds. Each case that
    // tells must fail it without.
    g_auto(karat_verdict) verdict =
        karat_judge(&call, KARAT_OK, &result, (karat_allowances){.flushes = true, .poison = -1});
    const int failed = GPOINTER_TO_INT(g_hash_table_lookup(work->groups, group)) |
                       (verdict.grade == KARAT_GRADE_FAIL) << copies;
    g_hash_table_insert(work->groups, g_strdup(group), GINT_TO_POINTER(failed));
    if (verdict.unjudged || !is_telling(&call, &result.outputs[0])) continue;
    work->cases++;
    if (verdict.grade == KARAT_GRADE_FAIL) continue;
    g_auto(karat_verdict) plain =
        karat_judge(&call, KARAT_OK, &result, (karat_allowances){.poison = -1});
    if (plain.grade != KARAT_GRADE_FAIL && work->passed++ < 20)
      g_test_message("%s passes %s", visited->id, copies ? "a copy" : "zeros");
  }
  karat_call_release(&call);
  return true;
}

static void nothing_passes_zeros_or_a_copy_of_its_input(void) {
  g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  impostors work = {.groups = groups};
  char *arithmetic[] = {"random_uniform/*", "random_normal/*", "random_truncated_normal/*",
                        "max_pool2d/*",     "avg_pool2d/*",    "winograd_*",
                        "rms_norm/f32/*",   "rms_norm/*f16/*", NULL};
  karat_walk_cases(&(karat_choice){.filters = arithmetic}, try_impostors, &work);
  g_assert_cmpuint(g_hash_table_size(groups), ==, 3 * 4 + 2 * 3 + 4 * 3 + 3);
  g_autoptr(GList) failed = g_hash_table_get_values(groups);
  for (const GList *group = failed; group; group = group->next)
    g_assert_cmpint(GPOINTER_TO_INT(group->data), ==, 3);
  g_test_message("%d outputs judged", work.cases);
  g_assert_cmpint(work.cases, >, 30000);
  g_assert_cmpint(work.passed, ==, 0);
}

// A byte for each uniform: bit 0 for a radius, and bit 1 for an angle.
static bool mark_uniforms(const karat_case *visited, void *seen) {
  karat_call call;
  karat_case_build(visited, &call);
  karat_stream stream = karat_stream_of(&call);
  for (int64_t group = 0; group < call.params.random.shape.at[0] / 4; group++) {
    const karat_block block = karat_stream_next(&stream);
    for (int i = 0; i < 4; i++) ((uint8_t *)seen)[block.word[i] & 0x7fffff] |= 1 << i % 2;
  }
  karat_call_release(&call);
  return true;
}

static void full_depth_has_every_f32_radius_and_angle(void) {
  g_autofree uint8_t *seen = g_malloc0(1 << 23);
  karat_walk_cases(
      &(karat_choice){.depth = KARAT_FULL,
                      .filters = (char *[]){"random_normal/f32/*/every_radius_and_angle", NULL}},
      mark_uniforms, seen);
  int missing = 0;
  for (int i = 0; i < 1 << 23; i++) missing += seen[i] != 3;
  g_assert_cmpint(missing, ==, 0);
}

// For each operation, bit 2n + over is set for limit n: 2^31 and 2^32 bytes, then elements.
static bool mark_limits(const karat_case *visited, void *met) {
  g_assert_cmpfloat(karat_huge_bytes(visited), <=, 12e9);
  karat_call call = visited->call;
  karat_plan(&call);
  const karat_tensor *tensors[] = {&call.inputs[0], &call.inputs[1], &call.outputs[0]};
  for (int i = 0; i < 12; i++) {
    const karat_tensor *tensor = tensors[i / 4];
    const double size =
        i % 4 < 2 ? (double)karat_byte_count(tensor) : (double)karat_element_count(tensor);
    const double excess = size / (i % 2 ? 0x1p32 : 0x1p31) - 1;
    if (fabs(excess) < 0.001) ((int *)met)[call.op] |= 1 << (2 * (i % 4) + (excess > 0));
  }
  return true;
}

static void full_depth_has_both_sides_of_each_limit(void) {
  int met[KARAT_OP_COUNT] = {0}, by_family[KARAT_FAMILY_COUNT] = {0};
  karat_walk_cases(
      &(karat_choice){.depth = KARAT_FULL, .filters = (char *[]){"*/huge_tensor", NULL}},
      mark_limits, met);
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) {
    g_assert_cmphex(met[op] & 0x8, !=, 0);  // Past 2^32 bytes.
    by_family[karat_ops[op].family] |= met[op];
  }
  // An input and an output of 2^32 elements would take 17 GB, which is past the limit.
  const int unmet[KARAT_FAMILY_COUNT] = {[KARAT_FAMILY_NORM] = 0xc0,
                                         [KARAT_FAMILY_SOFTMAX] = 0xc0,
                                         [KARAT_FAMILY_ACTIVATION] = 0xc0,
                                         [KARAT_FAMILY_ROPE] = 0xd5,
                                         [KARAT_FAMILY_ATTENTION] = 0x55};
  for (karat_family family = 0; family < KARAT_FAMILY_COUNT; family++)
    g_assert_cmphex(by_family[family], ==, 0xff & ~unmet[family]);
}

static bool gives_block(const karat_case *visited, void *checked) {
  karat_call call;
  karat_case_build(visited, &call);
  g_assert_cmpint(karat_expect(&call, true), ==, KARAT_OK);
  const uint32_t wanted[] = {0x400, ~0x400u, ~0x400u, 0x400};
  g_assert_cmpmem((const uint32_t *)call.outputs[0].data + 20, sizeof wanted, wanted,
                  sizeof wanted);
  karat_call_release(&call);
  return *(bool *)checked = true;
}

static void inverting_philox_puts_the_block_in_its_group(void) {
  bool checked = false;
  karat_walk_cases(&(karat_choice){.filters = (char *[]){"random_bits/u32/*/block5is400_*", NULL}},
                   gives_block, &checked);
  g_assert_true(checked);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/suite/own_bounds", the_reference_meets_its_own_bounds);
  g_test_add_func("/suite/impostors", nothing_passes_zeros_or_a_copy_of_its_input);
  g_test_add_func("/suite/radii_and_angles", full_depth_has_every_f32_radius_and_angle);
  g_test_add_func("/suite/limits", full_depth_has_both_sides_of_each_limit);
  g_test_add_func("/suite/inverse", inverting_philox_puts_the_block_in_its_group);
  return g_test_run();
}
