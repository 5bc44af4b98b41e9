#include "tools/cli/options.h"

#include <fnmatch.h>
#include <string.h>

#include "conformance/formulas/formulas.h"
#include "tools/cli/calls.h"

// 0 for the first word or for none, 1 for the second, and -1 with an error for any other.
static int choose(const char *option, const char *value, const char *first, const char *second,
                  GError **error) {
  if (!value || strcmp(value, first) == 0) return 0;
  if (strcmp(value, second) == 0) return 1;
  (void)KARAT_FAIL(error, "%s takes %s or %s, not '%s'", option, first, second, value);
  return -1;
}

static bool parse_seconds(const char *option, const char *text, double *seconds, GError **error) {
  char *rest = NULL;
  *seconds = g_ascii_strtod(text, &rest);
  return (!*rest && *seconds > 0 && *seconds <= 1e6) ||
         KARAT_FAIL(error, "%s takes seconds above 0, and at most a million, not '%s'", option,
                    text);
}

static bool parse_fresh(const char *seconds, const char *seed, karat_options *options,
                        GError **error) {
  if (!seconds) return !seed || KARAT_FAIL(error, "--seed needs --fresh");
  if (!parse_seconds("--fresh", seconds, &options->config.fresh, error)) return false;
  if (options->config.within > 0 || options->config.choice.calls)
    return KARAT_FAIL(error, "--fresh cannot go with %s",
                      options->config.choice.calls ? "--call or --calls" : "--within");
  options->config.seed = g_random_int();
  return !seed || g_ascii_string_to_signed(seed, 10, 0, INT64_MAX, &options->config.seed, NULL) ||
         KARAT_FAIL(error, "--seed takes a whole number from 0 to 2^63 - 1, not '%s'", seed);
}

// N/N and 0/N are one shard, so that counting from 1 and from 0 both cover the suite.
static bool parse_shard(const char *text, karat_choice *choice, GError **error) {
  if (!text) return true;
  g_auto(GStrv) parts = g_strsplit(text, "/", -1);
  gint64 index = 0, count = 0;
  if (g_strv_length(parts) != 2 ||
      !g_ascii_string_to_signed(parts[1], 10, 1, 1000000, &count, NULL) ||
      !g_ascii_string_to_signed(parts[0], 10, 0, count, &index, NULL))
    return KARAT_FAIL(error, "--shard takes I/N with I from 1 to N, such as 2/8, not '%s'", text);
  choice->shard = (int)((index + count - 1) % count);
  choice->shards = (int)count;
  return true;
}

static bool spares_inputs(const karat_options *options, char **call_files, GError **error) {
  const char *const outputs[] = {options->files.json, options->files.junit, options->files.html,
                                 options->chart};
  for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
    bool is_input = karat_is_same_file(outputs[i], options->config.waivers);
    char **const inputs[] = {options->arguments, options->peers, call_files, options->config.ops};
    for (size_t list = 0; list < G_N_ELEMENTS(inputs); list++) {
      for (char **path = inputs[list]; path && *path; path++)
        is_input |= g_file_test(*path, G_FILE_TEST_EXISTS) && karat_is_same_file(outputs[i], *path);
    }
    if (is_input) return KARAT_FAIL(error, "%s is an input, and would be replaced", outputs[i]);
  }
  return true;
}

static bool load_formulas(const karat_command *command, karat_options *options, GError **error) {
  karat_run_config *config = &options->config;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  char **const lists[] = {options->arguments, options->peers, config->required};
  for (size_t i = 0; command->takes & KARAT_TAKES_PORTS && i < G_N_ELEMENTS(lists); i++) {
    if (lists[i]) g_strv_builder_addv(builder, (const char **)lists[i]);
  }
  g_auto(GStrv) ports = g_strv_builder_end(builder);
  if (!karat_load_formulas(config->ops, ports, config->timeout, &config->choice.only_own, error))
    return false;
  // A filter may name any operation. So may a report, or a port that is linked into its worker.
  config->choice.only_own &= !config->choice.filters && !(command->takes & KARAT_TAKES_LIBRARY) &&
                             (ports[0] || !(command->takes & KARAT_TAKES_SUITE));
  return true;
}

// GLib does not take -j4.
static char **with_jobs_spelt_out(char **words) {
  char **copy = g_strdupv(words);
  for (char **word = copy; *word && strcmp(*word, "--") != 0; word++) {
    if (!g_regex_match_simple("^-j[0-9]+$", *word, G_REGEX_RAW, 0)) continue;
    g_autofree char *brief = *word;
    *word = g_strconcat("--jobs=", brief + 2, NULL);
  }
  return copy;
}

bool karat_parse_options(const karat_command *command, char **words, karat_options *options,
                         GError **error) {
  static char *no_arguments[] = {NULL};
  g_autofree char *depth = NULL, *level = NULL, *fresh = NULL, *seed = NULL, *shard = NULL;
  g_autofree char *within = NULL;
  g_auto(GStrv) calls = NULL, call_files = NULL;
  *options = (karat_options){
      .config = {.jobs = 1, .timeout = KARAT_DEFAULT_TIMEOUT, .memory = KARAT_DEFAULT_MEMORY},
      .threads = 1};
  // As file names, so that they stay the bytes that were typed.
  const GOptionArg text = G_OPTION_ARG_FILENAME, texts = G_OPTION_ARG_FILENAME_ARRAY;
  const struct {
    int taken_with;  // 0 for every command.
    GOptionEntry entry;
  } all[] = {
      {0, {G_OPTION_REMAINING, 0, 0, texts, &options->arguments, NULL, command->arguments}},
      {KARAT_TAKES_FILTER,
       {"filter", 0, 0, texts, &options->config.choice.filters,
        "Only cases whose id matches, such as 'max_pool2d/f32/*'; may be repeated", "GLOB"}},
      {KARAT_TAKES_DEPTH | KARAT_TAKES_BENCH,
       {"exclude", 0, 0, texts, &options->config.choice.excluded,
        "Not cases whose id matches, such as '*/huge_tensor'; may be repeated", "GLOB"}},
      {KARAT_TAKES_DEPTH | KARAT_TAKES_BENCH,
       {"call", 0, 0, texts, &calls,
        "Instead of the built-in cases, your own call, such as 'max_pool2d f32 input=1x64x112x112 "
        "kernel=3 stride=2 padding=1'; may be repeated",
        "CALL"}},
      {KARAT_TAKES_DEPTH | KARAT_TAKES_BENCH,
       {"calls", 0, 0, texts, &call_files, "The same for a file with a call on each line", "FILE"}},
      {KARAT_TAKES_FILTER,
       {"ops", 0, 0, texts, &options->config.ops,
        "A Python file that defines operations of your own; may be repeated", "FILE"}},
      {KARAT_TAKES_DEPTH, {"depth", 0, 0, text, &depth, "How many cases [quick]", "quick|full"}},
      {KARAT_TAKES_VERDICTS,
       {"level", 0, 0, text, &level, "The least that passes [the port's claim; for check, bounded]",
        "exact|bounded"}},
      {KARAT_TAKES_SHARD,
       {"shard", 0, 0, text, &shard, "Only this share of the cases, such as 2/8", "I/N"}},
      {KARAT_TAKES_VERDICTS | KARAT_TAKES_REPORTS,
       {"json", 0, 0, text, &options->files.json, "Write a report with every case", "FILE"}},
      {KARAT_TAKES_REPORTS,
       {"junit", 0, 0, text, &options->files.junit, "Write the report as JUnit XML", "FILE"}},
      {KARAT_TAKES_REPORTS,
       {"html", 0, 0, text, &options->files.html, "Write the report as one HTML page", "FILE"}},
      {KARAT_TAKES_SUITE,
       {"reproducers", 0, 0, text, &options->config.reproducers,
        "Write each finding's case there, as a case file and as a C program", "DIR"}},
      {KARAT_TAKES_SUITE,
       {"no-diagnosis", 0, 0, G_OPTION_ARG_NONE, &options->config.no_diagnosis,
        "Group the failures, but run nothing again to shrink or explain them", NULL}},
      {KARAT_TAKES_SUITE,
       {"jobs", 'j', 0, G_OPTION_ARG_INT, &options->config.jobs, "Workers for each port [1]", "N"}},
      {KARAT_TAKES_LIBRARY,
       {"library", 0, 0, texts, &options->libraries,
        "A port's file that the report must be about; may be repeated", "PATH"}},
      {KARAT_TAKES_SUITE,
       {"require", 0, 0, texts, &options->config.required,
        "Fail unless this port runs; may be repeated", "PORT"}},
      {KARAT_TAKES_SUITE,
       {"waivers", 0, 0, text, &options->config.waivers,
        "Known failures, which do not fail the run", "FILE"}},
      {KARAT_TAKES_PORTS,
       {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options->config.timeout,
        "For one run of a kernel [" G_STRINGIFY(KARAT_DEFAULT_TIMEOUT) "]", "SECONDS"}},
      {KARAT_TAKES_PORTS,
       {"worker", 0, 0, text, &options->config.worker,
        "Use this worker, built for the port's machine", "PATH"}},
      {KARAT_TAKES_PORTS,
       {"launcher", 0, 0, text, &options->config.launcher, "Start the worker through this command",
        "PREFIX"}},
      {KARAT_TAKES_SUITE,
       {"fresh", 0, 0, text, &fresh, "Instead of the fixed cases, draw new ones for this long",
        "SECONDS"}},
      {KARAT_TAKES_SUITE,
       {"within", 0, 0, text, &within,
        "Run the most telling cases first, and leave each port after this long", "SECONDS"}},
      {KARAT_TAKES_SUITE, {"seed", 0, 0, text, &seed, "For --fresh [a new one]", "N"}},
      {KARAT_TAKES_SUITE,
       {"memory", 0, 0, G_OPTION_ARG_DOUBLE, &options->config.memory,
        "The most that a case of full depth may take [" G_STRINGIFY(KARAT_DEFAULT_MEMORY) "]",
        "GB"}},
      {KARAT_TAKES_SUITE,
       {"fail-fast", 0, 0, G_OPTION_ARG_NONE, &options->config.fail_fast,
        "Leave each port at its first case that falls short", NULL}},
      {KARAT_TAKES_SUITE,
       {"no-guard-pages", 0, 0, G_OPTION_ARG_NONE, &options->config.no_guard_pages,
        "Place tensors between canaries only, for a checker that watches memory itself", NULL}},
      {KARAT_TAKES_BENCH,
       {"threads", 0, 0, G_OPTION_ARG_INT, &options->threads, "For each port [1]", "N"}},
      {KARAT_TAKES_BENCH,
       {"peer", 0, 0, texts, &options->peers,
        "A port to time without judging its results; may be repeated", "PORT"}},
      {KARAT_TAKES_BENCH,
       {"dry-run", 0, 0, G_OPTION_ARG_NONE, &options->dry_run,
        "Verify and make the calls, but report no times; a port may be emulated", NULL}},
      {KARAT_TAKES_BENCH,
       {"chart", 0, 0, text, &options->chart, "Draw the first port against the others, as SVG",
        "FILE"}},
      {KARAT_TAKES_BENCH,
       {"list", 0, 0, G_OPTION_ARG_NONE, &options->list, "Only print the workloads' ids", NULL}},
      {KARAT_TAKES_FILES,
       {"flushes-subnormals", 0, 0, G_OPTION_ARG_NONE, &options->flushes,
        "The results come from arithmetic that flushes subnormals", NULL}},
      {KARAT_TAKES_FILES,
       {"operand-bits", 0, 0, G_OPTION_ARG_INT, &options->operand_bits,
        "Products kept only so many bits of each factor: 11 for TF32", "BITS"}},
      {KARAT_TAKES_FILES,
       {"accumulator-bits", 0, 0, G_OPTION_ARG_INT, &options->accumulator_bits,
        "Sums kept only so many bits: 11 for f16", "BITS"}},
      {KARAT_TAKES_FILES,
       {"function-bits", 0, 0, G_OPTION_ARG_INT, &options->function_bits,
        "Only so many bits of exp, tanh and erf were right", "BITS"}},
      {KARAT_TAKES_EXPORT,
       {"unchecked", 0, 0, G_OPTION_ARG_NONE, &options->unchecked,
        "Do not check the reference against the goldens; for regenerating them", NULL}},
      {KARAT_TAKES_EXPORT,
       {"inputs-only", 0, 0, G_OPTION_ARG_NONE, &options->inputs_only,
        "Leave the results out, for you to record your own", NULL}},
      {KARAT_TAKES_EXPORT,
       {"force", 0, 0, G_OPTION_ARG_NONE, &options->force, "Replace files that differ", NULL}},
  };
  GOptionEntry entries[G_N_ELEMENTS(all) + 1] = {0};
  for (size_t i = 0, count = 0; i < G_N_ELEMENTS(all); i++) {
    if (!all[i].taken_with || all[i].taken_with & command->takes) entries[count++] = all[i].entry;
  }

  g_autofree char *program = g_strconcat("karat ", command->name, NULL);
  g_set_prgname(program);
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_summary(context, command->summary);
  g_option_context_add_main_entries(context, entries, NULL);
  g_auto(GStrv) copy = with_jobs_spelt_out(words);
  if (!g_option_context_parse_strv(context, &copy, error)) return false;

  if (!options->arguments) options->arguments = no_arguments;
  if (!(options->config.timeout > 0 && options->config.timeout <= 1e6))
    return KARAT_FAIL(error, "--timeout takes seconds above 0, and at most a million");
  if (!(options->config.memory >= 0))
    return KARAT_FAIL(error, "--memory takes gigabytes, from 0 up");
  if (options->threads < 1 || options->threads > UINT8_MAX)
    return KARAT_FAIL(error, "--threads takes a number from 1 to %d", UINT8_MAX);
  if (!karat_are_bits(options->operand_bits) || !karat_are_bits(options->accumulator_bits) ||
      !karat_are_bits(options->function_bits))
    return KARAT_FAIL(
        error, "--operand-bits, --accumulator-bits and --function-bits take a number from 2 to %d",
        KARAT_MOST_BITS);
  if (options->dry_run && options->chart)
    return KARAT_FAIL(error, "--chart needs times, which --dry-run does not give");
  if (options->config.jobs < 1 || options->config.jobs > KARAT_MAX_JOBS)
    return KARAT_FAIL(error, "--jobs takes a number from 1 to %d", KARAT_MAX_JOBS);
  if (!load_formulas(command, options, error)) return false;
  if ((calls || call_files) &&
      !(options->config.choice.calls = karat_read_calls(calls, call_files, error)))
    return false;
  if (!spares_inputs(options, call_files, error) ||
      (within && !parse_seconds("--within", within, &options->config.within, error)) ||
      !parse_fresh(fresh, seed, options, error) ||
      !parse_shard(shard, &options->config.choice, error))
    return false;
  const int deep = choose("--depth", depth, "quick", "full", error);
  const int exact = deep < 0 ? -1 : choose("--level", level, "bounded", "exact", error);
  options->config.choice.depth = deep > 0 ? KARAT_FULL : KARAT_QUICK;
  options->config.has_level = level != NULL;
  options->config.level = exact > 0 ? KARAT_EXACT : KARAT_BOUNDED;
  return exact >= 0;
}

static bool count_case(const karat_case *visited, void *count) {
  (void)visited;
  ++*(int64_t *)count;
  return true;
}

static bool strike_matched(const karat_case *visited, void *filters) {
  GPtrArray *unmatched = filters;
  for (guint i = unmatched->len; i-- > 0;) {
    if (fnmatch(unmatched->pdata[i], visited->id, 0) == 0) g_ptr_array_remove_index(unmatched, i);
  }
  return unmatched->len > 0;
}

int64_t karat_count_cases(const karat_choice *choice, const GPtrArray *ids, GError **error) {
  // Each must match: a misspelt one among several would otherwise drop its cases unnoticed.
  g_autoptr(GPtrArray) unmatched = g_ptr_array_new();
  for (char **filter = choice->filters; filter && *filter; filter++)
    g_ptr_array_add(unmatched, *filter);
  const karat_choice unexcluded = {
      .depth = choice->depth, .filters = choice->filters, .calls = choice->calls};
  if (unmatched->len > 0 && karat_walk_cases(&unexcluded, strike_matched, unmatched)) {
    (void)KARAT_FAIL(
        error, "no case matches the filter '%s'; ids begin with OP/, and `karat list` shows them",
        (const char *)unmatched->pdata[0]);
    return 0;
  }
  int64_t count = 0;
  if (!ids) karat_walk_cases(choice, count_case, &count);
  for (guint i = 0; ids && i < ids->len; i++)
    count += !choice->shards || karat_shard_of(ids->pdata[i], choice->shards) == choice->shard;
  if (count == 0)
    (void)KARAT_FAIL(error, "%s no case",
                     !choice->shards ? "--exclude leaves" : KARAT_NO_CASE_RAN ": this shard has");
  return count;
}
