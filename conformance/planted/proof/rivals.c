// Writes the tables of docs/evidence.md that score Karat's verdict and those of other projects, on
// the same calls and the same planted faults. An argument chooses one table by its name. With
// --check it fails if a table is out of date.
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "conformance/base/resources.h"
#include "conformance/diagnosis/known_faults.h"
#include "conformance/judge/comparison.h"
#include "conformance/planted/proof/plain_run.h"
#include "conformance/planted/proof/rival_rules.h"
#include "conformance/suite/conventions.h"

#define PAGE "docs/evidence.md"
#define PRECISION_CLASS 7

typedef struct entry {
  const karat_contest *contest;
  const karat_rival *rival;  // NULL for Karat.
  GArray *calls;
} entry;

// A rival leaves out a trial in which it would fail the reference, as its users would.
static bool add_trials(const karat_case *usual, void *context) {
  const entry *work = context;
  if (strstr(usual->id, ",full")) return true;  // Their sequences differ in length.
  karat_rng rng = karat_rng_from(usual->id);
  for (int trial = 0;
       trial < (karat_is_real(usual->call.inputs[0].dtype) ? work->rival->trials : 1); trial++) {
    karat_call call;
    karat_case_build(usual, &call);
    (void)karat_plan(&call);
    work->contest->redraw(work->rival, &call, trial, &rng);
    karat_add_plain_call(work->calls, call, work->contest->truths_of(&call, trial));
    const karat_plain_call *added =
        &g_array_index(work->calls, karat_plain_call, work->calls->len - 1);
    if (call.outputs[0].dtype != KARAT_I32 && !work->rival->accepts(&added->call, added->context))
      work->calls->len--;
  }
  return false;
}

// Karat gets its own kinds of data on those calls, and none of its placements.
static bool add_kind(const karat_case *each, void *context) {
  const entry *work = context;
  if (each->has_offsets) return true;
  karat_call call;
  karat_case_build(each, &call);
  karat_add_plain_call(work->calls, call, NULL);
  return true;
}

static const karat_rival *judging;

static bool accepts(const karat_kernel *kernel, const karat_plain_call *one,
                    const karat_call *ran) {
  if (ran->outputs[0].dtype == KARAT_I32)
    return memcmp(one->call.outputs[0].data, ran->outputs[0].data,
                  karat_byte_count(ran->outputs)) == 0;
  if (judging) return judging->accepts(ran, one->context);
  const karat_result result = {.view = KARAT_COPY,
                               .output_count = karat_ops[ran->op].output_count,
                               .outputs = {ran->outputs[0], ran->outputs[1]}};
  karat_allowances allowances = karat_allowances_for(kernel, -1);
  allowances.undiagnosed = true;
  g_auto(karat_verdict) verdict = karat_judge(&one->call, KARAT_OK, &result, allowances);
  return verdict.grade <= KARAT_GRADE_BOUNDED;
}

typedef enum column {
  ALL_FAULTS,
  OF_PRECISION,
  PLAIN_VARIANTS,
  DECLARED_VARIANTS,
  COLUMN_COUNT
} column;

static bool declares_anything(const karat_change *variant, karat_op op) {
  g_autoptr(karat_session) session = karat_open_planted(variant);
  const karat_kernel *kernel = &karat_session_port(session)->kernels[op];
  return kernel->operand_bits || kernel->accumulator_bits || kernel->function_bits ||
         kernel->flushes_subnormals;
}

// A bit for each column that counts it. Faults that any kernel can have are in none.
static unsigned columns_of(const karat_contest *contest, const karat_change *change) {
  const karat_op *op = contest->ops;
  while (*op >= 0 && !karat_change_touches(change, *op)) op++;
  if (change == karat_changes || change->kind == KARAT_HUGE_FAULT ||
      karat_change_touches(change, KARAT_CAST) || *op < 0)
    return 0;
  if (change->kind == KARAT_VARIANT)
    return 1u << (declares_anything(change, *op) ? DECLARED_VARIANTS : PLAIN_VARIANTS);
  return 1u << ALL_FAULTS |
         (unsigned)(change->kind == KARAT_FAULT && change->class_number == PRECISION_CLASS)
             << OF_PRECISION;
}

static void append_row(GString *table, const karat_contest *contest, const karat_rival *rival,
                       const unsigned *columns) {
  entry work = {contest, rival, g_array_new(false, false, sizeof(karat_plain_call))};
  for (const char *const *text = contest->calls; *text; text++)
    karat_walk_typed_calls(*text, rival ? add_trials : add_kind, &work);
  judging = rival;
  int failed[COLUMN_COUNT] = {0}, counted[COLUMN_COUNT] = {0};
  for (karat_change_id id = 0; id < KARAT_CHANGE_COUNT; id++) {
    const bool fails =
        columns[id] && karat_fails_plain_calls(&karat_changes[id], work.calls, accepts);
    if (columns[id] && fails == (karat_changes[id].kind == KARAT_VARIANT))
      printf("%s %s %s\n", rival ? rival->name : "Karat", fails ? "fails" : "misses",
             karat_changes[id].name);
    for (column each = 0; each < COLUMN_COUNT; each++) {
      counted[each] += (int)(columns[id] >> each & 1);
      failed[each] += fails && columns[id] >> each & 1;
    }
    (void)fflush(stdout);
  }
  g_string_append_printf(table, "| %s", rival ? rival->name : "Karat");
  for (column each = 0; each < COLUMN_COUNT; each++)
    g_string_append_printf(table, " | %d of %d", failed[each], counted[each]);
  g_string_append(table, " |\n");
  for (guint i = 0; i < work.calls->len; i++)
    karat_call_release(&g_array_index(work.calls, karat_plain_call, i).call);
  g_array_unref(work.calls);
}

static void write_table(GString *page, const karat_contest *contest) {
  static unsigned columns[KARAT_CHANGE_COUNT];
  for (karat_change_id id = 0; id < KARAT_CHANGE_COUNT; id++)
    columns[id] = columns_of(contest, &karat_changes[id]);
  g_autofree char *mark = g_strdup_printf("<!-- rivals on %s -->\n", contest->name);
  const char *start = strstr(page->str, mark),
             *end = start ? strstr(start, "<!-- end of rivals -->") : NULL;
  if (!end) g_error(PAGE " has lost the marks round its table of rivals on %s", contest->name);
  g_autoptr(GString) table = g_string_new(NULL);
  g_string_printf(
      table,
      "%s\n| On %s | Faults caught | Those of precision | False alarms | On declared arithmetic |\n"
      "|---|---|---|---|---|\n",
      mark, contest->name);
  append_row(table, contest, NULL, columns);
  for (const karat_rival *const *rival = contest->rivals; *rival; rival++)
    append_row(table, contest, *rival, columns);
  g_string_append_c(table, '\n');
  const gssize place = start - page->str;
  g_string_insert(g_string_erase(page, place, end - start), place, table->str);
}

// `only` may be NULL.
static char *page_with_tables(const char *page, const char *only) {
  const karat_contest *const contests[] = {&karat_product_contest, &karat_row_contest,
                                           &karat_attention_contest};
  GString *text = g_string_new(page);
  for (size_t i = 0; i < G_N_ELEMENTS(contests); i++) {
    if (!only || g_str_equal(only, contests[i]->name)) write_table(text, contests[i]);
  }
  return g_string_free(text, false);
}

int main(int argc, char **argv) {
  (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});  // Some faults crash.
  const char *root = g_getenv("BUILD_WORKSPACE_DIRECTORY");
  const bool checks = argc == 2 && strcmp(argv[1], "--check") == 0;
  g_autofree char *path = checks ? karat_resource(PAGE)
                                 : g_build_filename(root ? root : ".", PAGE, NULL),
                  *page = NULL;
  g_autoptr(GError) error = NULL;
  if (g_file_get_contents(path, &page, NULL, &error)) {
    g_autofree char *wanted = page_with_tables(page, checks ? NULL : argv[1]);
    if (!checks) {
      g_file_set_contents(path, wanted, -1, &error);
    } else if (strcmp(page, wanted) != 0) {
      (void)KARAT_FAIL(&error,
                       PAGE " is out of date: tools/bazel run //conformance/planted:rivals");
    }
  }
  if (error) printf("%s\n", error->message);
  return error != NULL;
}
