#include "conformance/diagnosis/findings.h"

#include "conformance/base/text.h"
#include "conformance/diagnosis/conditions.h"
#include "conformance/diagnosis/map.h"
#include "conformance/diagnosis/measuring.h"
#include "conformance/diagnosis/shrink.h"
#include "conformance/diagnosis/suspects.h"
#include "conformance/driver/explain.h"
#include "conformance/judge/comparison.h"
#include "conformance/suite/conventions.h"
#include "conformance/suite/params_json.h"
#include "conformance/suite/rules.h"

#define MOST_VALUES_SHOWN 16
#define SMALL_ENOUGH 256  // Elements.
#define SECONDS_FOR_STARTS 3

// The digits of an element, without its bits unless they are all that there is to show.
static void append_number(GString *text, const karat_tensor *tensor, int64_t index) {
  const gsize start = text->len;
  karat_append_element(text, tensor, index);
  const char *space = strchr(text->str + start, ' ');
  if (space) g_string_truncate(text, (gsize)(space - text->str));
}

static json_t *inputs_of(const karat_judged_case *example) {
  const karat_op_info *op = &karat_ops[example->call->op];
  json_t *lines = json_array();
  for (int i = 0; i < op->input_count; i++) {
    if (!karat_has_input(example->call, i)) continue;
    const karat_tensor *input = karat_input(example->call, i);
    const int64_t count = karat_element_count(input);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s %s[%s]", op->inputs[i], karat_dtype_names[input->dtype],
                    input->shape.length ? KARAT_ITEMS(input->shape) : "");
    for (int64_t j = 0; input->data && count <= MOST_VALUES_SHOWN && j < count; j++) {
      g_string_append(line, j ? " " : " = ");
      append_number(line, input, j);
    }
    json_array_append_new(lines, json_string(line->str));
  }
  return lines;
}

static json_t *repeat_of(const karat_suspect *suspect, const karat_judged_case *example,
                         const karat_inquiry *inquiry) {
  if (suspect->dependence && suspect->dependence->needs_other_cases)
    return karat_json_text(inquiry->whole_command);
  g_autoptr(GString) command = g_string_new(inquiry->command);
  if (example->trial) {
    if (karat_trial_case(example->trial)->depth == KARAT_FULL)
      g_string_append(command, " --depth full");
    g_string_append_printf(command, " --filter '%s'", example->id);
  } else {
    if (example->id[0] == '-') g_string_append(command, " --");
    karat_append_word(command, example->id);
  }
  return karat_json_text(command->str);
}

static json_t *case_json(karat_judged_case *example) {
  karat_outcome *outcome = &example->outcome;
  g_autofree char *detail = g_strchomp(g_strdup(outcome->verdict.detail->str));
  return json_pack(
      "{so ss ss so so sI so ss* ss* so* so* so*}", "id", karat_json_text(example->id), "op",
      karat_ops[example->call->op].name, "status", karat_grade_names[outcome->verdict.grade],
      "params", karat_params_to_json(example->call), "inputs", inputs_of(example), "elements",
      (json_int_t)MIN(example->elements, 0x1p62), "detail", karat_json_text(detail), "memory",
      outcome->placement, "threads", outcome->threads, "paths", karat_json_texts(outcome->paths),
      "printed", karat_json_text(outcome->printed), "besides", karat_besides_json(outcome));
}

static json_t *shared_json(const karat_suspect *suspect, const karat_judged_case *example,
                           karat_port_results *results, json_t *finding) {
  karat_cluster *cluster = suspect->cluster;
  // Shrinking has undone much of what the suite's failures share only by chance.
  if (example != suspect->example) {
    const karat_op op = example->call->op;
    const karat_row row = karat_row_of(&karat_ops[op], example, true, &results->columns[op]);
    const karat_spread spread = karat_spread_of(example);
    g_array_append_val(cluster->rows, row);
    karat_spread_add(&cluster->spread, &spread);
  }
  g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
  int64_t passing = 0;
  // A condition is said to hold of every failure, and a very long run does not keep them all.
  g_autofree char *conditions =
      cluster->rows->len - (example != suspect->example) == cluster->count
          ? karat_shared_conditions(results->columns, cluster->rows, results->passes, &passing)
          : NULL;
  if (conditions) {
    g_ptr_array_add(lines, g_strconcat("only when ", conditions, NULL));
    json_object_set_new(finding, "always", json_boolean(passing == 0));
  }
  if (suspect->dependence)
    g_ptr_array_add(lines,
                    g_strconcat(suspect->dependence->text,
                                suspect->disputed ? ", in some of the operations" : "", NULL));
  karat_spread_describe(&cluster->spread, lines);
  return karat_json_texts(lines);
}

static json_t *change_json(const karat_similar_fault *similar) {
  const karat_change *change = similar->change;
  return json_pack("{ss ss ss si sb}", "kind", change->kind == KARAT_VARIANT ? "variant" : "fault",
                   "name", change->name, "text", change->what, "cases", similar->compared,
                   "same_values", similar->same_values);
}

// Only what has the port's very values, since a waiver may name it.
static json_t *matches_json(const karat_suspect *suspect) {
  const karat_cluster *cluster = suspect->cluster;
  g_autofree char *name = karat_conventions_name(cluster->sign.conventions),
                  *text = karat_conventions_text(cluster->sign.conventions);
  json_t *matches = json_array();
  if (name)
    json_array_append_new(matches, json_pack("{ss ss ss sI}", "kind", "convention", "name", name,
                                             "text", text, "cases", (json_int_t)cluster->count));
  if (suspect->similar.same_values) json_array_append_new(matches, change_json(&suspect->similar));
  return matches;
}

static void clear_finding(void *pointer) {
  karat_finding *finding = pointer;
  json_decref(finding->json);
  karat_judged_case_unref(finding->example);
}

typedef struct claims {
  const karat_suspect *suspect;
  karat_session *port, *planted;
  int clue;
  uint32_t rivals;  // Clues that say more than the suspect's, and that its example does not show.
} claims;

static bool shows_the_signs(karat_judged_case *failure, void *context) {
  const claims *made = context;
  const karat_judged_case *example = made->suspect->example;
  // A rule that no clue points to is that of the wrong output, or of a fault that is tried as well.
  const bool same_op = failure->call->op == example->call->op;
  if (!same_op && (made->suspect->clue ||
                   !(made->planted || made->suspect->dependence ||
                     g_strcmp0(failure->outcome.verdict.rule, made->suspect->rule) == 0)))
    return false;
  const uint32_t clues = made->suspect->clue ? karat_clues_of(failure) : 0;
  const karat_convention_set conventions = made->suspect->cluster->sign.conventions;
  return (karat_conventions_of(failure) == conventions ||
          (!conventions && karat_flushing_explains(failure))) &&
         karat_exception_of(failure) == karat_exception_of(example) &&
         (!made->suspect->clue || (clues >> made->clue & 1 && !(clues & made->rivals)));
}

// That takes further runs.
static bool bears_out_all(karat_judged_case *failure, void *context) {
  const claims *made = context;
  const karat_dependence *dependence = made->suspect->dependence;
  return shows_the_signs(failure, context) &&
         (!made->planted || karat_fails_alike(failure, made->planted)) &&
         (!dependence || karat_depends_on(failure, dependence, made->port));
}

static karat_judged_case *shrunk(karat_judged_case *start, claims *made) {
  g_autoptr(karat_judged_case) quick = karat_shrink(start, shows_the_signs, made, made->port);
  return quick == start || bears_out_all(quick, made)
             ? g_steal_pointer(&quick)
             : karat_shrink(start, bears_out_all, made, made->port);
}

// A case cannot grow in one direction to shrink in another, so a large result gets further starts.
static karat_judged_case *smallest_of(const karat_suspect *suspect, karat_session *session) {
  g_autoptr(karat_session) planted =
      suspect->similar.same_values ? karat_open_known_fault(suspect->similar.change) : NULL;
  claims made = {suspect, session, planted, .clue = 0};
  while (suspect->clue && karat_clue_of(suspect->cluster->sign.op, made.clue) != suspect->clue)
    made.clue++;
  made.rivals = ((1u << made.clue) - 1) & ~karat_clues_of(suspect->example);

  const GPtrArray *absorbed = suspect->cluster->absorbed, *samples = suspect->cluster->samples;
  karat_judged_case *best = shrunk(suspect->example, &made);
  g_autoptr(GTimer) clock = g_timer_new();
  for (guint i = 0; i < absorbed->len + samples->len && best->elements > SMALL_ENOUGH &&
                    g_timer_elapsed(clock, NULL) < SECONDS_FOR_STARTS;
       i++) {
    karat_judged_case *start =
        i < absorbed->len ? absorbed->pdata[i] : samples->pdata[i - absorbed->len];
    if (start->outcome.verdict.grade != best->outcome.verdict.grade || !bears_out_all(start, &made))
      continue;
    karat_judged_case *other = shrunk(start, &made);
    karat_judged_case *larger = other->elements < best->elements ? best : other;
    best = larger == best ? other : best;
    karat_judged_case_unref(larger);
  }
  return best;
}

static karat_finding finding_of(const karat_suspect *suspect, karat_port_results *results,
                                const karat_inquiry *inquiry) {
  const karat_cluster *cluster = suspect->cluster;
  const karat_dependence *dependence = suspect->dependence;
  karat_judged_case *example = inquiry->session && !(dependence && dependence->needs_other_cases)
                                   ? smallest_of(suspect, inquiry->session)
                                   : karat_judged_case_ref(suspect->example);
  json_t *ops = json_array();
  json_int_t ran = 0;
  for (karat_op op = 0; op < karat_op_count(); op++) {
    if (cluster->by_op[op] == 0) continue;
    json_array_append_new(ops, json_string(karat_ops[op].name));
    ran += results->ran[op];
  }
  const karat_rule *rule = karat_rule_named(suspect->rule);
  json_t *json =
      json_pack("{so* ss? ss* ss* ss* ss* sI sI so}", "port", karat_json_text(inquiry->port),
                "rule", suspect->rule, "title", rule ? rule->title : NULL, "text",
                rule ? rule->text : NULL, "reason", suspect->clue ? suspect->clue->reason : NULL,
                "also", suspect->also, "count", (json_int_t)cluster->count, "of", ran, "ops", ops);
  json_object_set_new(json, "shared", shared_json(suspect, example, results, json));
  g_autofree char *measured = karat_measure_port(suspect, inquiry->session);
  if (measured) json_object_set_new(json, "measured", json_string(measured));
  json_t *keys = karat_picture_keys(suspect, example, inquiry->session);
  if (keys) json_object_set_new(json, "keys", keys);
  json_object_set_new(json, "matches", matches_json(suspect));
  if (suspect->similar.change && !suspect->similar.same_values)
    json_object_set_new(json, "resembles", change_json(&suspect->similar));
  if (karat_exception_of(example))
    json_object_set_new(json, "exception", karat_json_text(example->outcome.result->note));
  json_object_set_new(json, "case", case_json(example));
  json_object_set_new(json, "repeat", repeat_of(suspect, example, inquiry));
  if (cluster->pictured) json_object_set_new(json, "map", karat_map_of(cluster->pictured));
  return (karat_finding){json, example, dependence && dependence->needs_earlier_call};
}

GArray *karat_findings_of(karat_port_results *results, const karat_inquiry *inquiry) {
  g_autoptr(GArray) suspects = karat_suspects_of(results, inquiry);
  GArray *findings = g_array_new(false, false, sizeof(karat_finding));
  g_array_set_clear_func(findings, clear_finding);
  for (guint i = 0; i < suspects->len; i++) {
    const karat_finding finding =
        finding_of(&g_array_index(suspects, karat_suspect, i), results, inquiry);
    g_array_append_val(findings, finding);
  }
  return findings;
}
