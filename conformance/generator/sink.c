#include "conformance/generator/sink.h"

#include <string.h>

#include "conformance/cases/crop.h"
#include "conformance/generator/call_text.h"
#include "conformance/generator/circumstances.h"
#include "conformance/generator/family.h"

#define ENUMERATED "every_"
#define HUGE_TAG "huge_tensor"
#define FRESH "fresh_"
#define FRESH_LARGE "fresh_large_"
#define LARGE_TAG "large"
#define OWN_TAG "own_call"
#define WILDCARDS "*?[]\\"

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

bool karat_sink_enumerates(karat_sink *sink, karat_op op, const char *name) {
  g_snprintf(sink->tag, sizeof sink->tag, ENUMERATED "%s", name);
  return karat_sink_wants_op(sink, op);
}

void karat_sink_names_layer(karat_sink *sink, const char *layer) { sink->layer = layer; }

void karat_sink_streams(karat_sink *sink, bool streams) { sink->streams = streams; }

bool karat_is_literal(const char *filter) { return !strpbrk(filter, WILDCARDS); }

static bool passes_filters(const karat_sink *sink, const char *id) {
  if (sink->named) return g_hash_table_contains(sink->named, id);
  return !sink->choice->filters || karat_matches_any(sink->choice->filters, id);
}

bool karat_sink_admits(karat_sink *sink, const char *id) {
  const karat_choice *choice = sink->choice;
  return passes_filters(sink, id) && !karat_matches_any(choice->excluded, id) &&
         (!choice->shards || karat_shard_of(id, choice->shards) == choice->shard) &&
         (!sink->seen || g_hash_table_add(sink->seen, g_strdup(id)));
}

// A call that its parameters doom tests the rule that refuses it, and nothing else.
static void settle(const karat_family_def *family, karat_case *self) {
  karat_call planned = self->call;
  const karat_status status = karat_plan(&planned);
  const karat_op_rules *rules = &karat_def_in(family, planned.op)->rules;
  if (status != KARAT_OK) {
    g_strlcpy(self->rules, karat_error_rule(rules, status), sizeof self->rules);
    if (status == KARAT_BAD_ARGUMENT) karat_case_tests(self, "GEN-7");
    return;
  }
  // A user's layer may take long, but that excuses nothing.
  self->long_loop =
      !self->huge_layout && self->origin != KARAT_OWN_CALL && karat_has_long_loop(family, &planned);
  karat_case_tests(self, rules->shape);
  for (int i = 0; i < karat_ops[planned.op].output_count; i++)
    karat_case_tests(self, karat_output_rule(rules, &planned, i));
  if (rules->planning) karat_case_tests(self, rules->planning);
  karat_case_tests(self, karat_ops[planned.op].output_count ? "GEN-3 GEN-4 GEN-6" : "GEN-3 GEN-4");
  karat_case_tests(self, "GEN-5 GEN-8 GEN-9");
}

// `start` is the id but for how the case is run, and for its tag.
static void hand_over(karat_sink *sink, const karat_case *self, const char *start) {
  g_autoptr(GString) id = g_string_new(start);
  karat_append_earlier_call(id, self);
  if (self->has_offsets) {
    g_string_append_printf(
        id, "/%s%d_dst%d",
        self->offset_inputs
            ? karat_ops[self->call.op].inputs[g_bit_nth_lsf(self->offset_inputs, -1)]
            : "src",
        self->source_offset, self->destination_offset);
  }
  if (sink->origin != KARAT_LISTED) g_string_append_printf(id, "/%s", sink->tag);
  if (sink->family->admit && id->len >= sizeof self->id) return;
  g_assert(id->len < sizeof self->id);
  if (sink->ended || !karat_sink_admits(sink, id->str)) return;

  karat_case named = *self;
  g_strlcpy(named.id, id->str, sizeof named.id);
  named.origin = sink->origin;
  if (sink->origin == KARAT_ENUMERATED || sink->origin == KARAT_HUGE_CASE) named.depth = KARAT_FULL;
  if (sink->family->admit &&
      !(sink->family->admit(sink->family, &named) && karat_sink_wants(sink, named.depth)))
    return;
  settle(sink->family, &named);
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
    karat_draw_circumstances(&self, karat_def_in(sink->family, self.call.op)->is_fill, id->str);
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

void karat_walk_list(karat_sink *sink, void (*list)(karat_sink *sink), karat_visitor visit) {
  list(&(karat_sink){sink->family, &(karat_choice){.depth = KARAT_FULL}, visit, .context = sink});
}

void karat_sink_list(karat_sink *sink, karat_origin origin, void (*list)(karat_sink *sink)) {
  sink->origin = origin;
  g_strlcpy(sink->tag, origin == KARAT_LARGE ? LARGE_TAG : HUGE_TAG, sizeof sink->tag);
  bool wanted = origin == KARAT_ENUMERATED;  // Those lists have tags of their own.
  for (const karat_op_def *def = sink->family->ops; def->rules.shape; def++)
    wanted |= karat_sink_wants_op(sink, def->op);
  if (list && wanted) list(sink);
}

void karat_sink_draw(karat_sink *sink, karat_op op, bool large, uint64_t number) {
  sink->origin = large ? KARAT_FRESH_LARGE : KARAT_FRESH;
  g_snprintf(sink->tag, sizeof sink->tag, "%s%" PRIx64, large ? FRESH_LARGE : FRESH, number);
  if (karat_sink_wants_op(sink, op))
    (large ? sink->family->draw_large : sink->family->draw)(sink, op, &(karat_rng){number});
}

void karat_sink_draw_named(karat_sink *sink, const char *filter) {
  const char *last = last_part(filter);
  const bool large = g_str_has_prefix(last, FRESH_LARGE);
  guint64 number = 0;
  if (!g_str_has_prefix(last, FRESH) ||
      !g_ascii_string_to_unsigned(last + strlen(large ? FRESH_LARGE : FRESH), 16, 0, G_MAXUINT64,
                                  &number, NULL))
    return;
  for (const karat_op_def *def = sink->family->ops; def->rules.shape; def++)
    karat_sink_draw(sink, def->op, large, number);
}

void karat_sink_vary(karat_sink *sink, const karat_call *call) {
  g_autofree char *words = karat_call_text(sink->family, call, "/");
  karat_call planned = *call;
  (void)karat_plan(&planned);
  sink->origin = KARAT_OWN_CALL;
  g_strlcpy(sink->tag, OWN_TAG, sizeof sink->tag);
  sink->call = strchr(words, '/') + 1;
  sink->is_first = true;
  if (karat_sink_wants_op(sink, call->op)) sink->family->vary(sink, &planned);
  sink->call = NULL;
}
