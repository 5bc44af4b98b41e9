#include "conformance/cases/walk.h"

#include <fnmatch.h>
#include <string.h>
#include <xxhash.h>

#include "conformance/cases/call_text.h"
#include "conformance/cases/circumstances.h"
#include "conformance/cases/crop.h"
#include "conformance/cases/family.h"

#define ENUMERATED "every_"
#define HUGE_TAG "huge_tensor"
#define FRESH "fresh_"
#define FRESH_LARGE "fresh_large_"
#define LARGE_TAG "large"
#define OWN_TAG "own_call"
#define WILDCARDS "*?[]\\"

struct karat_sink {
  const karat_choice *choice;
  karat_visitor visit;
  void *context;
  GHashTable *seen;   // NULL where no id can come twice.
  GHashTable *named;  // See set_of_ids().
  bool ended;
  karat_origin origin;
  char tag[64];  // The last part of each id, unless the cases are listed ones.
  const char *layer;
  bool streams;
  const char *call;  // The start of each id, after "OP/", for the cases of a user's call.
  bool is_first;     // Of those.
};

bool karat_sink_wants(const karat_sink *sink, karat_depth depth) {
  return !sink->ended && depth <= sink->choice->depth;
}

static const char *last_part(const char *filter) {
  return strrchr(filter, '/') ? strrchr(filter, '/') + 1 : filter;
}

// Going by the filter's text before its first wildcard, and by its last part if that has none.
static bool may_match(const karat_sink *sink, const char *filter, karat_op op) {
  if (strncmp(filter, karat_ops[op].name, strcspn(filter, WILDCARDS "/")) != 0) return false;
  const char *last = last_part(filter);
  if (last[strcspn(last, WILDCARDS)]) return true;
  return sink->origin == KARAT_LISTED
             ? !g_str_has_prefix(last, ENUMERATED) && !g_str_has_prefix(last, FRESH) &&
                   !strstr(filter, KARAT_SHRUNK_TAG) && strcmp(last, HUGE_TAG) != 0 &&
                   strcmp(last, LARGE_TAG) != 0 && strcmp(last, OWN_TAG) != 0
             : strcmp(last, sink->tag) == 0;
}

bool karat_sink_wants_op(const karat_sink *sink, karat_op op) {
  for (char **filter = sink->choice->filters; filter && *filter; filter++) {
    if (may_match(sink, *filter, op)) return !sink->ended;
  }
  return !sink->choice->filters && !sink->ended;
}

static bool wants_family(const karat_sink *sink, karat_family family) {
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) {
    if (karat_ops[op].family == family && karat_sink_wants_op(sink, op)) return true;
  }
  return false;
}

bool karat_sink_enumerates(karat_sink *sink, karat_op op, const char *name) {
  g_snprintf(sink->tag, sizeof sink->tag, ENUMERATED "%s", name);
  return karat_sink_wants_op(sink, op);
}

void karat_sink_names_layer(karat_sink *sink, const char *layer) { sink->layer = layer; }

void karat_sink_streams(karat_sink *sink, bool streams) { sink->streams = streams; }

bool karat_matches_any(char **globs, const char *id) {
  for (char **glob = globs; glob && *glob; glob++) {
    if (fnmatch(*glob, id, 0) == 0) return true;
  }
  return false;
}

static bool is_literal(const char *filter) { return !strpbrk(filter, WILDCARDS); }

// A list of ids may be thousands long. NULL unless all the filters are ids.
static GHashTable *set_of_ids(char **filters) {
  if (!filters) return NULL;
  g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
  for (char **filter = filters; *filter; filter++) {
    if (!is_literal(*filter)) return NULL;
    g_hash_table_add(ids, *filter);
  }
  return g_steal_pointer(&ids);
}

static bool passes_filters(const karat_sink *sink, const char *id) {
  if (sink->named) return g_hash_table_contains(sink->named, id);
  return !sink->choice->filters || karat_matches_any(sink->choice->filters, id);
}

int karat_shard_of(const char *id, int shards) {
  return (int)(XXH3_64bits(id, strlen(id)) % (uint64_t)shards);
}

static bool admit(karat_sink *sink, const char *id) {
  const karat_choice *choice = sink->choice;
  return passes_filters(sink, id) && !karat_matches_any(choice->excluded, id) &&
         (!choice->shards || karat_shard_of(id, choice->shards) == choice->shard) &&
         (!sink->seen || g_hash_table_add(sink->seen, g_strdup(id)));
}

static double size_without_zeros(const karat_tensor *tensor) {
  double size = 1;
  for (int64_t dim = 0; dim < tensor->shape.length; dim++)
    size *= (double)MAX(tensor->shape.at[dim], 1);
  return size;
}

bool karat_has_long_loop(const karat_call *planned) {
  const karat_suite *suite = karat_suite_of(planned->op);
  const double steps =
      size_without_zeros(&planned->outputs[0]) * (suite->taps ? suite->taps(planned) : 1);
  return MAX(steps, size_without_zeros(&planned->inputs[0])) > 0x1p28;
}

bool karat_has_elements(const karat_call *planned) {
  return karat_element_count(karat_ops[planned->op].output_count ? planned->outputs
                                                                 : planned->inputs) > 0;
}

bool karat_needs_64_bits(const karat_call *call) {
  const karat_op_info *op = &karat_ops[call->op];
  for (int i = 0; i < op->param_count; i++) {
    const karat_list value = karat_param_get(&call->params, &op->params[i]);
    for (int64_t j = 0; j < value.length; j++) {
      if (value.at[j] != (int32_t)value.at[j]) return true;
    }
  }
  karat_call planned = *call;
  const bool sound = karat_plan(&planned) == KARAT_OK;
  const karat_suite *suite = karat_suite_of(call->op);
  double largest = sound && suite->reach ? suite->reach(&planned) : 0;
  for (int i = 0; i < op->input_count; i++)
    largest = MAX(largest, size_without_zeros(&call->inputs[i]));
  for (int i = 0; sound && i < op->output_count; i++)
    largest = MAX(largest, size_without_zeros(&planned.outputs[i]));
  return largest > INT32_MAX;
}

// A call that its parameters doom tests the rule that refuses it, and nothing else.
static void settle(karat_case *self) {
  karat_call planned = self->call;
  const karat_status status = karat_plan(&planned);
  const karat_op_rules *rules = karat_rules_of(planned.op);
  if (status != KARAT_OK) {
    g_strlcpy(self->rules, karat_error_rule(planned.op, status), sizeof self->rules);
    if (status == KARAT_BAD_ARGUMENT) karat_case_tests(self, "GEN-7");
    return;
  }
  // A user's layer may take long, but that excuses nothing.
  self->long_loop =
      !self->huge_layout && self->origin != KARAT_OWN_CALL && karat_has_long_loop(&planned);
  karat_case_tests(self, rules->shape);
  for (int i = 0; i < karat_ops[planned.op].output_count; i++)
    karat_case_tests(self, rules->outputs[i]);
  if (rules->planning) karat_case_tests(self, rules->planning);
  karat_case_tests(self, karat_ops[planned.op].output_count ? "GEN-3 GEN-4 GEN-6" : "GEN-3 GEN-4");
  karat_case_tests(self, "GEN-5 GEN-8 GEN-9");
}

// `start` is the id but for how the case is run, and for its tag.
static void hand_over(karat_sink *sink, const karat_case *self, const char *start) {
  g_autoptr(GString) id = g_string_new(start);
  karat_append_earlier_call(id, self);
  if (self->has_offsets)
    g_string_append_printf(id, "/src%d_dst%d", self->source_offset, self->destination_offset);
  if (sink->origin != KARAT_LISTED) g_string_append_printf(id, "/%s", sink->tag);
  g_assert(id->len < sizeof self->id);
  if (sink->ended || !admit(sink, id->str)) return;

  karat_case named = *self;
  g_strlcpy(named.id, id->str, sizeof named.id);
  named.origin = sink->origin;
  if (sink->origin == KARAT_ENUMERATED || sink->origin == KARAT_HUGE_CASE) named.depth = KARAT_FULL;
  settle(&named);
  sink->ended = !sink->visit(&named, sink->context);
}

// The call's most usual data meets each of the circumstances, and the rest the first.
static void emit_own(karat_sink *sink, karat_case self, const char *data) {
  g_autofree char *start = g_strjoin("/", karat_ops[self.call.op].name, sink->call, data, NULL);
  const bool is_first = sink->is_first;
  sink->is_first = false;
  for (int i = 0; (i == 0 || is_first) && karat_set_circumstances(&self, i); i++)
    hand_over(sink, &self, start);
}

static void emit_large(karat_sink *sink, karat_case self, GString *id) {
  if (sink->layer) g_string_append_printf(id, "/%s", sink->layer);
  if (sink->streams) {
    karat_set_thorough_circumstances(&self);
  } else {
    karat_draw_circumstances(&self, id->str);
  }
  hand_over(sink, &self, id->str);
}

void karat_emit(karat_sink *sink, const karat_case *self, const char *format, ...) {
  if (!karat_sink_wants(sink, self->depth)) return;
  va_list arguments;
  va_start(arguments, format);
  g_autoptr(GString) id = g_string_new(karat_ops[self->call.op].name);
  g_string_append_c(id, '/');
  g_string_append_vprintf(id, format, arguments);
  va_end(arguments);
  if (sink->origin == KARAT_OWN_CALL) {
    emit_own(sink, *self, last_part(id->str));
  } else if (sink->origin == KARAT_LARGE || sink->origin == KARAT_FRESH_LARGE) {
    emit_large(sink, *self, id);
  } else {
    hand_over(sink, self, id->str);
  }
}

void karat_walk_list(void (*list)(karat_sink *sink), karat_visitor visit, void *context) {
  list(&(karat_sink){
      .choice = &(karat_choice){.depth = KARAT_FULL}, .visit = visit, .context = context});
}

static void draw(karat_sink *sink, karat_op op, bool large, uint64_t number) {
  const karat_suite *suite = karat_suite_of(op);
  sink->origin = large ? KARAT_FRESH_LARGE : KARAT_FRESH;
  g_snprintf(sink->tag, sizeof sink->tag, "%s%" PRIx64, large ? FRESH_LARGE : FRESH, number);
  if (karat_sink_wants_op(sink, op))
    (large ? suite->draw_large : suite->draw)(sink, op, &(karat_rng){number});
}

bool karat_visit_fresh(const karat_choice *choice, karat_op op, bool large, uint64_t number,
                       karat_visitor visit, void *context) {
  karat_sink sink = {.choice = choice, .visit = visit, .context = context};
  draw(&sink, op, large, number);
  return !sink.ended;
}

static void draw_named(karat_sink *sink, const char *filter) {
  const char *last = last_part(filter);
  const bool large = g_str_has_prefix(last, FRESH_LARGE);
  guint64 number = 0;
  if (!g_str_has_prefix(last, FRESH) ||
      !g_ascii_string_to_unsigned(last + strlen(large ? FRESH_LARGE : FRESH), 16, 0, G_MAXUINT64,
                                  &number, NULL))
    return;
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) draw(sink, op, large, number);
}

static void vary(karat_sink *sink, const karat_call *call) {
  g_autofree char *words = karat_call_text(call, "/");
  karat_call planned = *call;
  (void)karat_plan(&planned);
  sink->origin = KARAT_OWN_CALL;
  g_strlcpy(sink->tag, OWN_TAG, sizeof sink->tag);
  sink->call = strchr(words, '/') + 1;
  sink->is_first = true;
  if (karat_sink_wants_op(sink, call->op)) karat_suite_of(call->op)->vary(sink, &planned);
  sink->call = NULL;
}

static void vary_named(karat_sink *sink, const char *filter) {
  karat_call call;
  if (karat_call_of_id(filter, &call)) vary(sink, &call);
}

// The slowest cases come last, so that a port hears of its common faults first.
static void walk_suite(karat_sink *sink) {
  for (karat_family family = 0; family < KARAT_FAMILY_COUNT; family++) {
    const karat_suite *suite = karat_suites[family];
    for (size_t i = 0; i < G_N_ELEMENTS(suite->lists) && wants_family(sink, family); i++) {
      if (suite->lists[i]) suite->lists[i](sink);
    }
  }
  karat_list_histories(sink);

  sink->origin = KARAT_LARGE;
  g_strlcpy(sink->tag, LARGE_TAG, sizeof sink->tag);
  for (karat_family family = 0; family < KARAT_FAMILY_COUNT; family++) {
    if (wants_family(sink, family)) karat_suites[family]->list_large(sink);
  }
  karat_list_large_histories(sink);

  sink->origin = KARAT_ENUMERATED;
  for (karat_family family = 0; family < KARAT_FAMILY_COUNT && karat_sink_wants(sink, KARAT_FULL);
       family++)
    karat_suites[family]->enumerate(sink);

  sink->origin = KARAT_HUGE_CASE;
  g_strlcpy(sink->tag, HUGE_TAG, sizeof sink->tag);
  for (karat_family family = 0; family < KARAT_FAMILY_COUNT && karat_sink_wants(sink, KARAT_FULL);
       family++) {
    if (wants_family(sink, family)) karat_suites[family]->list_huge(sink);
  }
}

static bool walk_whole_cases(const karat_choice *choice, karat_visitor visit, void *context) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) named = set_of_ids(choice->filters);
  karat_sink sink = {
      .choice = choice, .visit = visit, .context = context, .seen = seen, .named = named};
  for (guint i = 0; choice->calls && i < choice->calls->len; i++)
    vary(&sink, &g_array_index(choice->calls, karat_call, i));
  if (choice->calls) return !sink.ended;

  walk_suite(&sink);
  for (char **filter = choice->filters; filter && *filter; filter++) {
    draw_named(&sink, *filter);
    vary_named(&sink, *filter);
  }
  return !sink.ended;
}

typedef struct shrinking {
  karat_sink *sink;
  const char *changes;
} shrinking;

static bool emit_shrunk(const karat_case *base, void *context) {
  const shrinking *work = context;
  karat_crop crop;
  karat_case shrunk;
  karat_crop_init(&crop, base);
  if (!base->huge_layout && karat_crop_parse(&crop, work->changes) &&
      karat_crop_case(&crop, &shrunk) && admit(work->sink, shrunk.id))
    work->sink->ended = !work->sink->visit(&shrunk, work->sink->context);
  return false;
}

bool karat_walk_cases(const karat_choice *choice, karat_visitor visit, void *context) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  karat_sink sink = {.choice = choice, .visit = visit, .context = context, .seen = seen};
  sink.ended = !walk_whole_cases(choice, visit, context);
  for (char **filter = choice->filters; filter && *filter && !sink.ended; filter++) {
    const char *tag = strstr(*filter, KARAT_SHRUNK_TAG);
    if (!tag || !is_literal(*filter)) continue;
    g_autofree char *base = g_strndup(*filter, (gsize)(tag - *filter));
    walk_whole_cases(&(karat_choice){.depth = choice->depth, .filters = (char *[]){base, NULL}},
                     emit_shrunk, &(shrinking){&sink, tag + strlen(KARAT_SHRUNK_TAG)});
  }
  return !sink.ended;
}

static bool add_id(const karat_case *visited, void *ids) {
  g_ptr_array_add(ids, g_strdup(visited->id));
  return true;
}

GPtrArray *karat_ids_of(const karat_choice *choice) {
  GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
  karat_walk_cases(choice, add_id, ids);
  return ids;
}
