// K10: a typical call of each operation and type, and next to it each call that differs in one
// parameter or extent. What a port prepared for the one, at the same addresses, is stale for the
// other.
#include <string.h>

#include "conformance/cases/family.h"
#include "conformance/pool/recipe.h"
#include "conformance/random/recipe.h"
#include "conformance/slice/recipe.h"
#include "conformance/sparse/recipe.h"
#include "conformance/winograd/recipe.h"

static void list_typical_moves(karat_sink *sink, int64_t dtype) {
  const karat_list shape = KARAT_LIST(5, 7, 19), begin = KARAT_LIST(1, 2, 3);
  karat_emit_slice(sink, karat_slice_case(KARAT_SLICE, dtype, shape), begin, KARAT_LIST(2, 3, 13),
                   64);
  karat_emit_strided_slice(sink, karat_slice_case(KARAT_STRIDED_SLICE, dtype, shape), begin,
                           KARAT_LIST(4, 0, 18), KARAT_LIST(1, -2, 2));
  for (karat_op op = KARAT_SPARSE_VALIDATE; op <= KARAT_SPARSE_REORDER; op++) {
    karat_emit_sparse(
        sink, karat_sparse_case(op, dtype, KARAT_LIST(13, 17)), 37,
        (karat_index_recipe){.disorder =
                                 op == KARAT_SPARSE_REORDER ? KARAT_SHUFFLED : KARAT_ASCENDING});
  }
}

static void list_typical(karat_sink *sink) {
  for (karat_op op = KARAT_RANDOM_BITS; op <= KARAT_RANDOM_TRUNCATED_NORMAL; op++) {
    for (karat_dtype dtype = KARAT_F32; dtype <= KARAT_U64; dtype++)
      karat_emit_fill(sink, karat_fill_case(op, dtype), KARAT_LIST(38), (karat_fill_state){0},
                      "any");
  }
  KARAT_EACH(dtype, KARAT_SIZED_TYPES) list_typical_moves(sink, dtype);
  for (int variant = 0; variant < 12; variant++) {
    const karat_pooling call = {.op = KARAT_MAX_POOL2D + variant / 6,
                                .dtype = variant % 3,
                                .layout = variant / 3 % 2,
                                .images = 2,
                                .channels = 5,
                                .y = {8, 3, 2, 1, 1, 1},
                                .x = {12, 3, 2, 1, 1, 1}};
    const karat_case pool = karat_pool_case(&call);
    karat_emit_pool_case(sink, &pool);
  }
  for (int variant = 0; variant < 12; variant++) {
    const karat_convolution call = {.op = KARAT_WINOGRAD_INPUT + variant / 3,
                                    .precision = variant % 3,
                                    .images = 1,
                                    .height = 6,
                                    .width = 7,
                                    .channels = 4,
                                    .filters = 5,
                                    .padding = {1, 1, 1, 1}};
    const karat_case stage = karat_winograd_case(&call);
    karat_emit_winograd_case(sink, &stage, "");
  }
}

// A table of offsets or packed weights are worth keeping only from some size on.
static void list_typical_large(karat_sink *sink) {
  KARAT_EACH(dtype, KARAT_SIZED_TYPES) {
    const karat_list shape = KARAT_LIST(3, 260, 48), begin = KARAT_LIST(0, 1, 8);
    karat_emit_slice(sink, karat_slice_case(KARAT_SLICE, dtype, shape), begin,
                     KARAT_LIST(2, 256, 32), 64);
    if (dtype == KARAT_F16 || dtype == KARAT_F32)
      karat_emit_strided_slice(sink, karat_slice_case(KARAT_STRIDED_SLICE, dtype, shape), begin,
                               KARAT_LIST(2, 257, 40),
                               KARAT_LIST(1, 1, dtype == KARAT_F32 ? 1 : 2));
  }
  KARAT_EACH(dtype, KARAT_I32, KARAT_I64)
  karat_emit_fill(sink, karat_fill_case(KARAT_RANDOM_INT, (karat_dtype)dtype), KARAT_LIST(16384),
                  (karat_fill_state){0}, "any");
  for (karat_op op = KARAT_SPARSE_VALIDATE; op <= KARAT_SPARSE_REORDER; op++) {
    const karat_disorder disorder = op == KARAT_SPARSE_REORDER ? KARAT_SHUFFLED : KARAT_ASCENDING;
    karat_emit_sparse(sink, karat_sparse_case(op, KARAT_F32, KARAT_LIST(257, 300)), 4200,
                      (karat_index_recipe){.disorder = disorder});
  }
  for (int variant = 0; variant < 12; variant++) {
    const karat_pooling call = {KARAT_MAX_POOL2D + variant / 6,
                                variant % 3,
                                variant / 3 % 2,
                                1,
                                32,
                                {18, 3, 2, 1, 1, 1},
                                {34, 3, 2, 1, 1, 1},
                                .large = true};
    const karat_case pool = karat_pool_case(&call);
    karat_emit_pool_case(sink, &pool);
  }
  for (int variant = 0; variant < 12; variant++) {
    const karat_convolution call = {KARAT_WINOGRAD_INPUT + variant / 3,
                                    variant % 3,
                                    1,
                                    10,
                                    14,
                                    16,
                                    24,
                                    .padding = {1, 1, 1, 1},
                                    .large = true};
    const karat_case stage = karat_winograd_case(&call);
    if (call.op != KARAT_WINOGRAD_FILTER) karat_emit_winograd_case(sink, &stage, "");
  }
}

// The varied call is the one judged. The typical one would pass with whatever a cache has kept
// from the case before. But an id begins with the type, so a call in another type goes first.
static void emit_pair(karat_sink *sink, const karat_case *typical, const karat_case *varied,
                      bool retyped, const char *what, int64_t which, int64_t change) {
  karat_call planned = varied->call;
  if (karat_plan(&planned) != KARAT_OK) return;
  karat_case later = retyped ? *typical : *varied;
  later.earlier = retyped ? varied : typical;
  karat_emit(sink, &later, "%s/%s_%s%" PRId64 "%+" PRId64, strchr(typical->id, '/') + 1,
             retyped ? "after" : "then", what, which, change);
}

static void vary_params(karat_sink *sink, const karat_case *typical, int64_t change) {
  const karat_op_info *op = &karat_ops[typical->call.op];
  for (int param = 0; param < op->param_count; param++) {
    const karat_param_info *info = &op->params[param];
    const karat_list value = karat_param_get(&typical->call.params, info);
    for (int64_t i = 0; i < value.length; i++) {
      if (info->kind == KARAT_PARAM_BOOL && (value.at[i] + change) >> 1) continue;
      karat_case varied = *typical;
      karat_list changed = value;
      changed.at[i] += change;
      karat_param_set(&varied.call.params, info, &changed);
      emit_pair(sink, typical, &varied, info->kind == KARAT_PARAM_CHOICE, info->name, i, change);
    }
  }
}

// Padding that moves to the other side, and a selection that moves along, keep every shape.
static void vary_position(karat_sink *sink, const karat_case *typical, int64_t change) {
  for (int axis = 0; axis < 3; axis++) {
    karat_case varied = *typical;
    karat_params *params = &varied.call.params;
    const karat_op op = varied.call.op;
    int64_t *padding = karat_ops[op].family == KARAT_FAMILY_POOL ? params->pool.padding
                       : op == KARAT_WINOGRAD_INPUT || op == KARAT_WINOGRAD_CONV2D
                           ? params->winograd.padding
                           : NULL;
    if (op == KARAT_STRIDED_SLICE) {
      params->strided_slice.begin.at[axis] += change;
      params->strided_slice.end.at[axis] += change;
    } else if (padding && axis < 2) {
      padding[axis] += change;
      padding[axis + 2] -= change;
    } else {
      continue;
    }
    emit_pair(sink, typical, &varied, false, "position", axis, change);
  }
}

// Extents that must agree are equal, and the others differ, so all of one size change together.
static void vary_extent(karat_sink *sink, const karat_case *typical, int64_t extent,
                        int64_t change) {
  karat_case varied = *typical;
  for (karat_tensor *input = varied.call.inputs; input < varied.call.inputs + KARAT_MAX_TENSORS;
       input++) {
    for (int64_t dim = 0; dim < input->shape.length; dim++)
      input->shape.at[dim] += input->shape.at[dim] == extent ? change : 0;
  }
  emit_pair(sink, typical, &varied, false, "extent", extent, change);
}

static bool vary(const karat_case *typical, void *sink) {
  const karat_call *call = &typical->call;
  karat_call planned = *call;
  if (!karat_sink_wants_op(sink, call->op) || karat_plan(&planned) != KARAT_OK) return true;
  KARAT_EACH(change, -1, 1) {
    vary_params(sink, typical, change);
    vary_position(sink, typical, change);
    for (const karat_tensor *input = call->inputs; input < call->inputs + KARAT_MAX_TENSORS;
         input++) {
      for (int64_t dim = 0; dim < input->shape.length; dim++)
        vary_extent(sink, typical, input->shape.at[dim], change);
    }
    // The types next to one another have other sizes, or the same size and another format.
    karat_case varied = *typical;
    varied.call.inputs[0].dtype += (karat_dtype)change;
    emit_pair(sink, typical, &varied, true, "type", 0, change);
  }
  return true;
}

void karat_list_histories(karat_sink *sink) { karat_walk_list(list_typical, vary, sink); }

void karat_list_large_histories(karat_sink *sink) {
  karat_walk_list(list_typical_large, vary, sink);
}
