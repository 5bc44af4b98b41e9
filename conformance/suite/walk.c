#include "conformance/suite/walk.h"

#include <string.h>

#include "conformance/cases/crop.h"
#include "conformance/generator/call_text.h"
#include "conformance/generator/histories.h"

// NULL unless all the filters are ids.
static GHashTable *set_of_ids(char **filters) {
  if (!filters) return NULL;
  g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
  for (char **filter = filters; *filter; filter++) {
    if (!karat_is_literal(*filter)) return NULL;
    g_hash_table_add(ids, *filter);
  }
  return g_steal_pointer(&ids);
}

bool karat_visit_fresh(const karat_choice *choice, karat_op op, bool large, uint64_t number,
                       karat_visitor visit, void *context) {
  karat_sink sink = {karat_family_of(op), choice, visit, .context = context};
  karat_sink_draw(&sink, op, large, number);
  return !sink.ended;
}

static const karat_family_def *const *first_family(const karat_choice *choice) {
  return karat_families() + (choice->only_own ? KARAT_FAMILY_USER : 0);
}

// Gives the sink each family in turn.
#define EACH_FAMILY(sink)                                                  \
  for (const karat_family_def *const *each = first_family((sink)->choice); \
       ((sink)->family = *each); each++)

// The slowest cases come last, so that a port hears of its common faults first.
static void walk_suite(karat_sink *sink) {
  EACH_FAMILY(sink) {
    for (size_t i = 0; i < G_N_ELEMENTS(sink->family->lists); i++)
      karat_sink_list(sink, KARAT_LISTED, sink->family->lists[i]);
  }
  EACH_FAMILY(sink) karat_sink_list(sink, KARAT_LISTED, karat_list_histories);
  EACH_FAMILY(sink) karat_sink_list(sink, KARAT_LARGE, sink->family->list_large);
  EACH_FAMILY(sink) karat_sink_list(sink, KARAT_LARGE, karat_list_large_histories);
  if (!karat_sink_wants(sink, KARAT_FULL)) return;
  EACH_FAMILY(sink) karat_sink_list(sink, KARAT_ENUMERATED, sink->family->enumerate);
  EACH_FAMILY(sink) karat_sink_list(sink, KARAT_HUGE_CASE, sink->family->list_huge);
}

static void vary(karat_sink *sink, const karat_call *call) {
  sink->family = karat_family_of(call->op);
  karat_sink_vary(sink, call);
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
    EACH_FAMILY(&sink) karat_sink_draw_named(&sink, *filter);
    karat_call call;
    if (karat_call_of_id(karat_families(), *filter, &call)) vary(&sink, &call);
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
      karat_crop_case(&crop, &shrunk) && karat_sink_admits(work->sink, shrunk.id))
    work->sink->ended = !work->sink->visit(&shrunk, work->sink->context);
  return false;
}

bool karat_walk_cases(const karat_choice *choice, karat_visitor visit, void *context) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  karat_sink sink = {.choice = choice, .visit = visit, .context = context, .seen = seen};
  sink.ended = !walk_whole_cases(choice, visit, context);
  for (char **filter = choice->filters; filter && *filter && !sink.ended; filter++) {
    const char *tag = strstr(*filter, KARAT_SHRUNK_TAG);
    if (!tag || !karat_is_literal(*filter)) continue;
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

char **karat_texts_of_calls(const GArray *calls) {
  char **texts = g_new0(char *, (calls ? calls->len : 0) + 1);
  for (guint i = 0; calls && i < calls->len; i++) {
    const karat_call *call = &g_array_index(calls, karat_call, i);
    texts[i] = karat_call_text(karat_family_of(call->op), call, " ");
  }
  return texts;
}
