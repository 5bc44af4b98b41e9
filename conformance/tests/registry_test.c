// The registry names what a family has left out, so that none goes silently wrong.
#include "conformance/suite/registry.h"

static const karat_family_def *families[KARAT_FAMILY_COUNT + 1];
static karat_family_def pool;
static karat_op_def ops[3];

static void restore(void) {
  for (karat_family id = 0; id < KARAT_FAMILY_COUNT; id++) families[id] = karat_families()[id];
  pool = *families[KARAT_FAMILY_POOL];
  for (size_t i = 0; i < G_N_ELEMENTS(ops); i++) ops[i] = pool.ops[i];
  pool.ops = ops;
  families[KARAT_FAMILY_POOL] = &pool;
}

static void expect(const char *message) {
  g_autofree char *omission = karat_find_omission(families);
  g_assert_cmpstr(omission, ==, message);
  restore();
}

int main(void) {
  restore();
  expect(NULL);
  families[KARAT_FAMILY_POOL] = NULL;
  expect("the family pool has no place in the registry");
  families[KARAT_FAMILY_POOL] = families[KARAT_FAMILY_WINOGRAD];
  expect("the family pool has no place in the registry");
  pool.draw_large = NULL;
  expect("the family pool has no way to draw fresh cases");
  pool.axes = NULL;
  expect("the family pool has no names for its axes");
  ops[1] = ops[2];
  expect("avg_pool2d has no definition in its family");
  ops[0].rules.outputs[1] = NULL;
  expect("max_pool2d has no rule for an output");
  ops[0].params = NULL;
  expect("max_pool2d has no name for its parameters");
  return 0;
}
