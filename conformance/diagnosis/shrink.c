#include "conformance/diagnosis/shrink.h"

#include <string.h>

#include "conformance/base/interrupt.h"
#include "conformance/cases/crop.h"
#include "conformance/generator/call_text.h"
#include "conformance/generator/schema.h"

#define MOST_TRIES 1500
#define MOST_SECONDS 10
#define MOST_PARTNERS 3  // Sound ways to make up for one change.

// One number of a call: an extent of an input, or an entry of a parameter.
typedef struct knob {
  int input;  // -1 for a parameter.
  const karat_param_info *param;
  int64_t entry;
} knob;

typedef struct search {
  karat_judged_case *failure, *best;
  karat_claim claim;
  void *context;
  karat_session *session;
  karat_crop crop;  // That of `best`.
  karat_status planned;
  GArray *knobs;
  int tries;
  GTimer *clock;
} search;

static int64_t read_knob(const karat_crop *crop, knob each) {
  return each.param ? karat_param_get(&crop->call.params, each.param).at[each.entry]
                    : karat_input(&crop->call, each.input)->shape.at[each.entry];
}

static const karat_schema *schema_of(const karat_call *call) {
  return karat_schema_of(karat_def_of(call->op));
}

static void set_extent(karat_crop *crop, int input, int64_t axis, int64_t value, bool from_front) {
  int64_t *extent = &karat_input(&crop->call, input)->shape.at[axis];
  if (from_front) crop->starts[input].at[axis] += *extent - value;
  *extent = value;
}

// In a declared operation, the axes that have the knob's dimension change with it, if they agree.
static void turn_dimension(karat_crop *crop, knob each, int64_t value, bool from_front) {
  const karat_call before = crop->call;
  const karat_schema *schema = schema_of(&before);
  const int64_t present = read_knob(crop, each);
  int64_t multiple = 1, its_multiple;
  const int key =
      schema ? karat_key_of_axis(schema, &before, each.input, each.entry, &multiple) : -1;
  if (present % multiple == 0) value = (value + multiple - 1) / multiple * multiple;
  set_extent(crop, each.input, each.entry, value, from_front);
  for (int input = 0; key >= 0 && input < schema->info->input_count; input++) {
    const karat_list *shape = &karat_input(&before, input)->shape;
    for (int64_t axis = 0; axis < shape->length; axis++) {
      if (karat_key_of_axis(schema, &before, input, axis, &its_multiple) == key &&
          shape->at[axis] * multiple == present * its_multiple)
        set_extent(crop, input, axis, value * its_multiple / multiple, from_front);
    }
  }
}

// An input keeps its first elements, or with `from_front` loses them.
static void turn(karat_crop *crop, knob each, int64_t value, bool from_front) {
  if (each.param) {
    karat_list list = karat_param_get(&crop->call.params, each.param);
    list.at[each.entry] = value;
    karat_param_set(&crop->call.params, each.param, &list);
  } else {
    turn_dimension(crop, each, value, from_front);
  }
}

// The plainest value. No input becomes empty, since empty tensors have faults of their own.
static int64_t goal_of(knob each) { return each.param ? each.param->fallback : 1; }

static uint64_t distance(int64_t a, int64_t b) {
  return a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a;
}

static bool is_plainer(knob each, int64_t value, int64_t present) {
  return (each.param || (value >= 1 && present > 1)) &&
         distance(value, goal_of(each)) < distance(present, goal_of(each));
}

static GArray *knobs_of(const karat_call *call) {
  const karat_op_info *op = &karat_ops[call->op];
  GArray *knobs = g_array_new(false, false, sizeof(knob));
  for (int input = 0; input < op->input_count; input++) {
    for (int64_t dim = 0; dim < karat_input(call, input)->shape.length; dim++)
      g_array_append_vals(knobs, &(knob){input, NULL, dim}, 1);
  }
  // A formula need not take any other value than those that its cases have.
  for (int param = 0; !karat_is_user_op(call->op) && param < op->param_count; param++) {
    const karat_param_info *info = &op->params[param];
    const int64_t length = info->kind == KARAT_PARAM_CHOICE || info->kind == KARAT_PARAM_REAL
                               ? 0
                               : karat_param_get(&call->params, info).length;
    for (int64_t i = 0; i < length; i++) g_array_append_vals(knobs, &(knob){-1, info, i}, 1);
  }
  return knobs;
}

static bool is_spent(const search *work) {
  return work->tries >= MOST_TRIES || g_timer_elapsed(work->clock, NULL) > MOST_SECONDS ||
         karat_is_interrupted();
}

// The same words, with any numbers.
static bool have_one_reason(const char *a, const char *b) {
  static const char *const numbers = G_CSET_DIGITS "-";
  for (;; a++, b++) {
    a += strspn(a, numbers), b += strspn(b, numbers);
    if (*a != *b || !*a) return *a == *b;
  }
}

// Whether the spec treats it as it does the failure, and it is no larger or slower than the best.
static bool is_sound(const search *work, const karat_crop *crop) {
  karat_call planned = crop->call;
  return karat_plan(&planned) == work->planned &&
         (work->planned == KARAT_OK || have_one_reason(planned.note, work->failure->call->note)) &&
         karat_elements_of(&crop->call) <= work->best->elements &&
         (work->crop.base->long_loop || work->planned != KARAT_OK ||
          !karat_has_long_loop(karat_family_of(planned.op), &planned));
}

// NULL unless it fails as the failure does.
static karat_judged_case *run(search *work, karat_crop *crop) {
  karat_case shrunk;
  if (!karat_crop_case(crop, &shrunk)) return NULL;
  karat_trial *trial = karat_session_prepare(work->session, &shrunk);
  karat_outcome outcome;
  const bool ran = karat_session_run(work->session, trial, &outcome, NULL);
  work->tries = ran ? work->tries + 1 : MOST_TRIES;
  g_autoptr(karat_judged_case) tried = karat_judged_case_of_trial(trial, outcome);
  const karat_verdict *wanted = &work->failure->outcome.verdict;
  for (guint i = 0; ran && i < karat_outcome_count(&tried->outcome); i++) {
    if (!karat_same_kind(karat_outcome_verdict(&tried->outcome, i), wanted)) continue;
    karat_outcome_focus(&tried->outcome, i);
    if (tried->status != work->failure->status || !work->claim(tried, work->context)) break;
    return g_steal_pointer(&tried);
  }
  return NULL;
}

static bool attempt(search *work, karat_crop *crop) {
  karat_judged_case *smaller = is_spent(work) ? NULL : run(work, crop);
  if (!smaller) return false;
  karat_judged_case_unref(work->best);
  work->best = smaller;
  work->crop = *crop;
  return true;
}

// Numbers that must agree, such as two tensors' channels or a row's length and a slice's size, can
// only change together.
static bool attempt_with_partner(search *work, const karat_crop *changed, knob first,
                                 bool from_front) {
  const int64_t before = read_knob(&work->crop, first), after = read_knob(changed, first);
  int tried = 0;
  for (guint i = 0; i < work->knobs->len && tried < MOST_PARTNERS; i++) {
    const knob partner = g_array_index(work->knobs, knob, i);
    const int64_t present = read_knob(changed, partner);
    if (partner.input == first.input && partner.param == first.param &&
        partner.entry == first.entry)
      continue;
    const int64_t values[] = {(int64_t)((uint64_t)present - (uint64_t)before + (uint64_t)after),
                              after,
                              goal_of(partner),
                              present / 2,
                              present / 3,
                              2,
                              3,
                              4,
                              6};
    for (size_t j = 0; j < G_N_ELEMENTS(values); j++) {
      if (!is_plainer(partner, values[j], present)) continue;
      karat_crop crop = *changed;
      turn(&crop, partner, values[j], from_front);
      if (!is_sound(work, &crop)) continue;
      if (attempt(work, &crop)) return true;
      tried++;
      break;
    }
  }
  return false;
}

static bool attempt_value(search *work, knob each, uint64_t from_goal) {
  const int64_t present = read_knob(&work->crop, each), goal = goal_of(each);
  const int64_t value =
      (int64_t)(present > goal ? (uint64_t)goal + from_goal : (uint64_t)goal - from_goal);
  if (!is_plainer(each, value, present)) return false;
  for (int from_front = 0; from_front <= !each.param && !is_spent(work); from_front++) {
    karat_crop crop = work->crop;
    turn(&crop, each, value, from_front);
    if (read_knob(&crop, each) == present) return false;  // It has been rounded up to a multiple.
    if (is_sound(work, &crop) ? attempt(work, &crop)
                              : attempt_with_partner(work, &crop, each, from_front))
      return true;
  }
  return false;
}

// The least values one by one, since a fault may need some remainder; then ever smaller steps down.
static bool improve(search *work, knob each) {
  const uint64_t room = distance(read_knob(&work->crop, each), goal_of(each));
  for (uint64_t near = 0; near < MIN(room, 9); near++) {
    if (attempt_value(work, each, near)) return true;
  }
  for (uint64_t step = room > 9 ? UINT64_C(1) << (g_bit_storage(room) - 1) : 0; step > 0;
       step /= 2) {
    if (room - step >= 9 && attempt_value(work, each, room - step)) return true;
  }
  return false;
}

// A real parameter takes the first value of its domain with which the case still fails.
static void simplify_reals(search *work) {
  const karat_schema *schema = schema_of(&work->crop.call);
  for (int param = 0; schema && param < schema->info->param_count; param++) {
    const karat_param_info *info = &schema->info->params[param];
    const int64_t present = karat_param_get(&work->crop.call.params, info).at[0];
    for (char **value = schema->values[param]; info->kind == KARAT_PARAM_REAL && value && *value;
         value++) {
      karat_crop crop = work->crop;
      g_free(karat_parse_param(info, *value, *value, &crop.call));
      if (karat_param_get(&crop.call.params, info).at[0] == present ||
          (is_sound(work, &crop) && attempt(work, &crop)))
        break;
    }
  }
}

static bool search_from(const karat_case *base, void *context) {
  search *work = context;
  karat_call planned = base->call;
  work->planned = karat_plan(&planned);
  karat_crop_init(&work->crop, base);
  g_autoptr(GArray) knobs = work->knobs = knobs_of(&base->call);
  simplify_reals(work);
  for (bool improved = true; improved;) {
    improved = false;
    for (guint i = 0; i < knobs->len; i++) {
      while (improve(work, g_array_index(knobs, knob, i))) improved = true;
    }
  }
  if (work->best == work->failure) return false;
  // The search itself may have been the cause.
  karat_session_reset(work->session);
  karat_judged_case *alone = run(work, &work->crop);
  karat_judged_case_unref(work->best);
  work->best = alone ? alone : karat_judged_case_ref(work->failure);
  return false;
}

karat_judged_case *karat_shrink(karat_judged_case *failure, karat_claim claim, void *context,
                                karat_session *session) {
  g_autoptr(GTimer) clock = g_timer_new();
  search work = {failure, karat_judged_case_ref(failure), claim, context, session, .clock = clock};
  const karat_case *tested = karat_trial_case(failure->trial);
  if (!karat_is_huge(failure) && tested->origin != KARAT_SHRUNK &&
      failure->outcome.verdict.grade != KARAT_GRADE_TIMEOUT)
    karat_walk_cases(
        &(karat_choice){.depth = tested->depth, .filters = (char *[]){failure->id, NULL}},
        search_from, &work);
  return work.best;
}
