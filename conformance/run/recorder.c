#include "conformance/run/recorder.h"

#include "conformance/base/text.h"
#include "conformance/diagnosis/grouping.h"
#include "conformance/driver/explain.h"

typedef struct open_failure {
  karat_op op;
  karat_grade grade;
  guint entry;  // Of the report, if one is wanted.
  GPtrArray *used, *candidates;
} open_failure;

static void clear_open_failure(void *pointer) {
  open_failure *failure = pointer;
  g_ptr_array_unref(failure->used);
  g_ptr_array_unref(failure->candidates);
}

karat_recorder karat_recorder_new(karat_port_totals *totals, GArray *entries) {
  const karat_recorder recorder = {totals, entries, karat_port_results_new(),
                                   g_array_new(false, false, sizeof(open_failure)),
                                   g_hash_table_new(NULL, NULL)};
  g_array_set_clear_func(recorder.open, clear_open_failure);
  return recorder;
}

void karat_recorder_clear(karat_recorder *recorder) {
  karat_port_results_free(recorder->results);
  g_array_unref(recorder->open);
  g_hash_table_unref(recorder->wrong_parts);
}

static json_t *fields_of(const karat_recorder *recorder, const karat_case *tested,
                         karat_outcome *outcome, karat_level level) {
  json_t *fields =
      karat_report_entry(tested->id, karat_ops[tested->call.op].name, &outcome->verdict, level);
  const bool partly = outcome->verdict.grade != KARAT_GRADE_UNSUPPORTED;
  json_object_update_new(
      fields,
      json_pack("{so ss* ss* ss* so* so* so* so*}", "port", karat_json_text(recorder->totals->name),
                "rules", outcome->kernel ? tested->rules : NULL, "memory", outcome->placement,
                "threads", outcome->threads, "printed", karat_json_text(outcome->printed), "paths",
                outcome->paths->len ? karat_json_texts(outcome->paths) : NULL, "besides",
                karat_besides_json(outcome), "partly_declined",
                karat_json_text(partly ? outcome->declined_for : NULL)));
  return fields;
}

// `fields` is NULL if no report is wanted.
static void waive(const GPtrArray *used, karat_grade grade, json_t *fields) {
  const karat_waiver *first = used->pdata[0];
  for (guint i = 0; i < used->len; i++) {
    karat_waiver *waiver = used->pdata[i];
    waiver->waived++;
    waiver->needed = true;
    first = MIN(first, waiver);
  }
  if (!fields) return;
  json_object_update_new(
      fields,
      json_pack("{ss sb s{ss ss* si}}", "status", karat_grade_names[KARAT_GRADE_WAIVED],
                "fell_short", false, "waived", "status", karat_grade_names[grade], "library",
                first->adapter ? first->adapter->name : NULL, "line", first->line));
}

static void keep_open(karat_recorder *recorder, karat_judged_case *failure,
                      const karat_cover *cover) {
  g_autoptr(GString) candidates = g_string_new(NULL);
  for (guint i = 0; i < cover->candidates->len; i++)
    g_string_append_printf(candidates, "%p ", cover->candidates->pdata[i]);
  failure->waivable = g_intern_string(candidates->str);
  failure->ticket = recorder->open->len;
  const open_failure kept = {failure->call->op, failure->outcome.verdict.grade,
                             recorder->entries ? recorder->entries->len : 0,
                             g_ptr_array_ref(cover->used), g_ptr_array_ref(cover->candidates)};
  g_array_append_val(recorder->open, kept);
}

static gsize wrong_parts_of(const karat_recorder *recorder, const karat_waiver *waiver) {
  return GPOINTER_TO_SIZE(g_hash_table_lookup(recorder->wrong_parts, waiver));
}

bool karat_recorder_add(karat_recorder *recorder, karat_judged_case *judged,
                        const karat_cover *cover, karat_level level, int64_t place) {
  karat_verdict *verdict = &judged->outcome.verdict;
  const bool wanted = recorder->entries != NULL;
  json_t *fields =
      wanted ? fields_of(recorder, karat_trial_case(judged->trial), &judged->outcome, level) : NULL;
  for (guint i = 0; i < cover->met->len; i++) ((karat_waiver *)cover->met->pdata[i])->met++;
  for (guint i = 0; i < cover->used->len; i++) {
    karat_waiver *waiver = cover->used->pdata[i];
    waiver->needed = true;
    if (karat_is_user_op(judged->call->op)) continue;  // It is no part of another.
    g_hash_table_insert(
        recorder->wrong_parts, waiver,
        GSIZE_TO_POINTER(wrong_parts_of(recorder, waiver) | (gsize)1 << judged->call->op));
  }
  if (cover->whole) {
    waive(cover->used, verdict->grade, fields);
    verdict->grade = KARAT_GRADE_WAIVED;
  } else if (cover->candidates->len > 0) {
    keep_open(recorder, judged, cover);
  }
  karat_port_totals_add(recorder->totals, judged, level);
  karat_port_results_add(recorder->results, judged, level);
  if (wanted) {
    const karat_entry entry = karat_entry_of(fields, place);
    g_array_append_val(recorder->entries, entry);
  }
  return karat_falls_short(verdict->grade, level) && !judged->waivable;
}

// A known fault has been tried on each failure by itself, so a sample of them adds nothing. Had a
// wrong part not been waived, its finding would have taken these failures in.
static bool names_cause(const karat_recorder *recorder, const karat_waiver *waiver,
                        const karat_suspect *suspect) {
  if (!suspect->rule_is_borrowed && g_strcmp0(waiver->rule, suspect->rule) == 0) return true;
  for (const karat_op *part = karat_parts_of(suspect->cluster->sign.op); *part >= 0; part++) {
    if (wrong_parts_of(recorder, waiver) >> *part & 1)
      return karat_has_wrong_values(suspect->cluster);
  }
  return false;
}

static void waive_open(karat_recorder *recorder, const open_failure *failure,
                       karat_waiver *waiver) {
  const bool wanted = recorder->entries != NULL;
  karat_entry *entry =
      wanted ? &g_array_index(recorder->entries, karat_entry, failure->entry) : NULL;
  json_t *fields = wanted ? json_loads(entry->text, 0, NULL) : NULL;
  if (!g_ptr_array_find(failure->used, waiver, NULL)) g_ptr_array_add(failure->used, waiver);
  waive(failure->used, failure->grade, fields);
  karat_port_totals_waive(recorder->totals, failure->op, failure->grade);
  if (wanted) karat_entry_replace(entry, fields);
}

bool karat_recorder_waive(const karat_suspect *suspect, void *context) {
  karat_recorder *recorder = context;
  const GArray *tickets = suspect->cluster->tickets;
  const open_failure *open = (const open_failure *)recorder->open->data;
  const GPtrArray *candidates = open[g_array_index(tickets, guint, 0)].candidates;
  for (guint i = 0; i < candidates->len; i++) {
    if (!names_cause(recorder, candidates->pdata[i], suspect)) continue;
    for (guint j = 0; j < tickets->len; j++)
      waive_open(recorder, &open[g_array_index(tickets, guint, j)], candidates->pdata[i]);
    return true;
  }
  return false;
}
