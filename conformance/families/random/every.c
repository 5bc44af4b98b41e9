// The complete enumerations of the fills.
#include "conformance/families/random/recipe.h"

// A fill can be steered to only one chosen block, so this takes streams until chance has given each
// of the 2^23 uniforms as a radius and as an angle. suite_test shows that these are enough.
#define PARTS 72
#define PART_LENGTH (1 << 22)

static void list_shapes(karat_sink *sink, karat_case fill) {
  for (int64_t rank = 0; rank <= 3; rank++) {
    for (int64_t code = 0; code < 1 << 2 * rank; code++) {
      karat_list shape = {.length = rank};
      for (int64_t dim = 0; dim < rank; dim++) shape.at[dim] = code >> 2 * dim & 3;
      karat_emit_fill(sink, fill, shape, (karat_fill_state){0}, "any");
    }
  }
}

static void list_carries(karat_sink *sink, karat_case fill) {
  const int64_t size = karat_group_size(fill.call.params.random.dtype);
  for (int64_t count = 1; count <= 9 * size; count++) {
    for (int64_t group = 1; (group - 1) * size < count; group++) {
      KARAT_EACH(boundary, 32, 64)
      karat_emit_fill_near_carry(sink, fill, count, boundary,
                                 group * karat_group_spacing(&fill.call));
    }
  }
}

static void list_ranges(karat_sink *sink, karat_case fill) {
  karat_random_params *params = &fill.call.params.random;
  for (params->minval = -8; params->minval <= 8; params->minval++) {
    for (params->maxval = -8; params->maxval <= 8; params->maxval++)
      karat_emit_fill(sink, fill, KARAT_LIST(67), (karat_fill_state){0}, "any");
  }
}

static void list_for(karat_sink *sink, karat_case fill) {
  const karat_op op = fill.call.op;
  if (karat_sink_enumerates(sink, op, "shape")) list_shapes(sink, fill);
  if (karat_sink_enumerates(sink, op, "carry")) list_carries(sink, fill);
  if (op == KARAT_RANDOM_INT && karat_sink_enumerates(sink, op, "range")) list_ranges(sink, fill);
}

void karat_enumerate_random(karat_sink *sink) {
  karat_for_each_fill(sink, list_for);
  for (int part = 0;
       part < PARTS && karat_sink_enumerates(sink, KARAT_RANDOM_NORMAL, "radius_and_angle");
       part++) {
    g_autofree char *state = g_strdup_printf("part%d", part);
    karat_emit_fill(sink, karat_fill_case(KARAT_RANDOM_NORMAL, KARAT_F32), KARAT_LIST(PART_LENGTH),
                    (karat_fill_state){0}, state);
  }
}
