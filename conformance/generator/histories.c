#include "conformance/generator/histories.h"

#include <math.h>
#include <string.h>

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
      changed.at[i] = info->kind == KARAT_PARAM_REAL
                          ? karat_bits_of_real(ldexp(karat_real_of(value.at[i]), 12 * (int)change))
                          : value.at[i] + change;
      karat_param_set(&varied.call.params, info, &changed);
      emit_pair(sink, typical, &varied, info->kind == KARAT_PARAM_CHOICE, info->name, i, change);
    }
  }
}

static void vary_position(karat_sink *sink, const karat_case *typical, int64_t change) {
  for (int axis = 0; sink->family->shift; axis++) {
    karat_case varied = *typical;
    if (!sink->family->shift(&varied.call, axis, change)) return;
    emit_pair(sink, typical, &varied, false, "position", axis, change);
  }
}

// Extents that must agree are equal, and the others differ, so all of one size change together.
static void vary_extent(karat_sink *sink, const karat_case *typical, int64_t extent,
                        int64_t change) {
  karat_case varied = *typical;
  for (int i = 0; i < karat_ops[varied.call.op].input_count; i++) {
    karat_tensor *input = karat_input(&varied.call, i);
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
    for (int i = 0; i < karat_ops[call->op].input_count; i++) {
      const karat_tensor *input = karat_input(call, i);
      for (int64_t dim = 0; karat_has_input(call, i) && dim < input->shape.length; dim++)
        vary_extent(sink, typical, input->shape.at[dim], change);
    }
    // The types next to one another have other sizes, or the same size and another format.
    karat_case varied = *typical;
    varied.call.inputs[0].dtype += (karat_dtype)change;
    emit_pair(sink, typical, &varied, true, "type", 0, change);
  }
  return true;
}

void karat_list_histories(karat_sink *sink) {
  if (sink->family->list_typical) karat_walk_list(sink, sink->family->list_typical, vary);
}

// A table of offsets or packed weights are worth keeping only from some size on.
void karat_list_large_histories(karat_sink *sink) {
  if (sink->family->list_typical_large)
    karat_walk_list(sink, sink->family->list_typical_large, vary);
}
