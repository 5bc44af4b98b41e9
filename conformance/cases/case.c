#include "conformance/cases/case.h"

#include <fnmatch.h>
#include <string.h>

#include "conformance/cases/family.h"

struct karat_sink {
  const karat_choice *choice;
  karat_visitor visit;
  void *context;
  GHashTable *seen;
  bool ended;
};

void karat_case_init(karat_case *self, karat_op op) {
  *self = (karat_case){0};
  karat_call_init(&self->call, op);
}

void karat_case_input(karat_case *self, int index, karat_dtype dtype, karat_list shape) {
  self->call.inputs[index] = (karat_tensor){.dtype = dtype, .shape = shape};
}

void karat_case_offsets(karat_case *self, int source, int destination) {
  self->has_offsets = true;
  self->source_offset = (uint8_t)source;
  self->destination_offset = (uint8_t)destination;
  karat_case_tests(self, "GEN-5");
}

void karat_case_tests(karat_case *self, const char *rules) {
  g_auto(GStrv) known = g_strsplit(self->rules, " ", -1);
  g_auto(GStrv) added = g_strsplit(rules, " ", -1);
  for (char **rule = added; *rule; rule++) {
    if (g_strv_contains((const char *const *)known, *rule)) continue;
    if (self->rules[0]) g_strlcat(self->rules, " ", sizeof self->rules);
    g_strlcat(self->rules, *rule, sizeof self->rules);
  }
}

karat_text karat_join(karat_list list, const char *separator) {
  karat_text joined = {"none"};
  size_t length = 0;
  for (int64_t i = 0; i < list.length && length < sizeof joined.text; i++) {
    char number[24];
    g_snprintf(number, sizeof number, "%" PRId64, list.at[i]);
    const char *item = number;
    if (list.at[i] == INT64_MIN) item = "min";
    if (list.at[i] == INT64_MAX) item = "max";
    length += (size_t)g_snprintf(joined.text + length, sizeof joined.text - length, "%s%s",
                                 i ? separator : "", item);
  }
  return joined;
}

bool karat_sink_wants(const karat_sink *sink, karat_depth depth) {
  return !sink->ended && depth <= sink->choice->depth;
}

static bool matches(char **filters, const char *id) {
  for (char **filter = filters; filter && *filter; filter++) {
    if (fnmatch(*filter, id, 0) == 0) return true;
  }
  return !filters;
}

// A call that its parameters doom tests the rule that refuses it, and nothing else.
static void settle_rules(karat_case *self) {
  karat_call planned = self->call;
  const karat_status status = karat_plan(&planned);
  const karat_op_rules *rules = karat_rules_of(planned.op);
  if (status != KARAT_OK) {
    g_strlcpy(self->rules, karat_error_rule(planned.op, status), sizeof self->rules);
    if (status == KARAT_BAD_ARGUMENT) karat_case_tests(self, "GEN-7");
    return;
  }
  karat_case_tests(self, rules->shape);
  for (int i = 0; i < karat_ops[planned.op].output_count; i++)
    karat_case_tests(self, rules->outputs[i]);
  if (rules->planning) karat_case_tests(self, rules->planning);
  karat_case_tests(self, karat_ops[planned.op].output_count ? "GEN-3 GEN-4 GEN-6" : "GEN-3 GEN-4");
}

void karat_emit(karat_sink *sink, const karat_case *self, const char *format, ...) {
  if (!karat_sink_wants(sink, self->depth)) return;
  va_list arguments;
  va_start(arguments, format);
  g_autoptr(GString) id = g_string_new(karat_ops[self->call.op].name);
  g_string_append_c(id, '/');
  g_string_append_vprintf(id, format, arguments);
  va_end(arguments);
  if (self->has_offsets)
    g_string_append_printf(id, "/src%d_dst%d", self->source_offset, self->destination_offset);
  g_assert(id->len < sizeof self->id);
  if (!matches(sink->choice->filters, id->str) || !g_hash_table_add(sink->seen, g_strdup(id->str)))
    return;

  karat_case named = *self;
  g_strlcpy(named.id, id->str, sizeof named.id);
  settle_rules(&named);
  sink->ended = !sink->visit(&named, sink->context);
}

// Whether some id of the family could match, going by the filters' text up to the first wildcard.
static bool may_match(char **filters, karat_family family) {
  for (karat_op op = 0; filters && op < KARAT_OP_COUNT; op++) {
    for (char **filter = filters; *filter && karat_ops[op].family == family; filter++) {
      if (strncmp(*filter, karat_ops[op].name, strcspn(*filter, "*?[\\/")) == 0) return true;
    }
  }
  return !filters;
}

bool karat_walk_cases(const karat_choice *choice, karat_visitor visit, void *context) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  karat_sink sink = {choice, visit, context, seen, false};
  for (karat_family family = 0; family < KARAT_FAMILY_COUNT && !sink.ended; family++) {
    const karat_suite *suite = karat_suites[family];
    for (size_t i = 0; i < G_N_ELEMENTS(suite->lists) && may_match(choice->filters, family); i++) {
      if (suite->lists[i]) suite->lists[i](&sink);
    }
  }
  return !sink.ended;
}

void karat_case_build(const karat_case *self, karat_call *call) {
  karat_rng rng = karat_rng_from(self->id);
  *call = self->call;
  for (int i = 0; i < karat_ops[call->op].input_count; i++) {
    call->inputs[i].data = g_malloc(karat_byte_count(&call->inputs[i]) + 1);  // Never NULL.
    karat_fill_bits(&call->inputs[i], &rng);
  }
  karat_call planned = *call;
  // The inputs of a malformed call are not what `fill` expects.
  if (self->fill && karat_plan(&planned) == KARAT_OK) self->fill(self, call, &rng);
}

void karat_call_release(karat_call *call) {
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) {
    g_clear_pointer(&call->inputs[i].data, g_free);
    g_clear_pointer(&call->outputs[i].data, g_free);
  }
}
