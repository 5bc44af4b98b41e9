#include "conformance/families/attention/attention.h"
#include "conformance/families/attention/truth.h"

// The readings that make any difference to a call.
static unsigned readings_for(const karat_failure *failure) {
  if (!failure->result || !karat_is_comparable(failure)) return 0;
  const karat_attention all = karat_attention_of(failure->call);
  unsigned readings = KARAT_EMPTY_IS_NAN | KARAT_EMPTY_IS_MEAN | KARAT_EMPTY_LSE_IS_ZERO;
  if (all.causal == KARAT_CAUSAL_TOP_LEFT) readings |= KARAT_BOTTOM_RIGHT;
  if (all.causal == KARAT_CAUSAL_BOTTOM_RIGHT) readings |= KARAT_TOP_LEFT;
  if (all.window > 0) readings |= KARAT_LONGER_WINDOW;
  if (all.key_heads > 1 && all.heads > all.key_heads) readings |= KARAT_TILED_HEADS;
  if (all.mask && all.softcap != 0) readings |= KARAT_MASK_BEFORE_CAP;
  if (all.mask) readings |= KARAT_LOWEST_MASK_HIDES;
  if (all.sinks) readings |= KARAT_SCALED_SINKS;
  if (all.key_lengths) readings |= KARAT_PADDING_LEAKS;
  return readings | (failure->result->output_count > 1 ? KARAT_LSE_IN_BASE_2 : 0);
}

static bool passes_as(const karat_failure *failure, unsigned reading) {
  return (readings_for(failure) & reading) == reading &&
         karat_passes_as(failure, karat_judge_attention, reading);
}

// The reading, its name, its rule and its text.
#define CONVENTIONS(X)                                                                             \
  X(MASK_BEFORE_CAP, "mask-before-softcap", "ATT-4", "the mask is added before the softcap")       \
  X(SCALED_SINKS, "sinks-scaled", "ATT-7", "the sinks are multiplied by the scale")                \
  X(LONGER_WINDOW, "window-one-longer", "ATT-3",                                                   \
    "the window is one key too long, since it does not count the query's own token")               \
  X(TILED_HEADS, "heads-tiled", "ATT-1", "key heads are tiled, not repeated")                      \
  X(TOP_LEFT, "causal-top-left", "ATT-3", "the mask is aligned top-left")                          \
  X(BOTTOM_RIGHT, "causal-bottom-right", "ATT-3", "the mask is aligned bottom-right")              \
  X(LSE_IN_BASE_2, "lse-base-2", "ATT-11", "output_lse is a logarithm in base 2")                  \
  X(EMPTY_LSE_IS_ZERO, "empty-query-lse-zero", "ATT-11",                                           \
    "output_lse is 0 for a query with no key")                                                     \
  X(LOWEST_MASK_HIDES, "lowest-mask-hides", "ATT-5",                                               \
    "the lowest finite number in a mask counts as -inf")                                           \
  X(EMPTY_IS_MEAN, "empty-query-mean", "ATT-10",                                                   \
    "a query with no key gives a mean of the values, as it does where a finite number masks them") \
  X(EMPTY_IS_NAN, "empty-query-nan", "ATT-10", "a query with no key gives NaNs")                   \
  X(PADDING_LEAKS, "padding-leaks", "ATT-8",                                                       \
    "NaNs past a sequence's length reach its output, since they are multiplied by 0")

#define EXPLAINS(reading, ...)                                   \
  static bool reads_as_##reading(const karat_failure *failure) { \
    return passes_as(failure, KARAT_##reading);                  \
  }
CONVENTIONS(EXPLAINS)

#define ENTRY(reading, name, its_rule, text) \
  {name, text, .explains = reads_as_##reading, .rule = (its_rule)},
const karat_convention karat_attention_conventions[] = {CONVENTIONS(ENTRY){0}};

// A library that gives NaNs for empty queries does so beside whatever else it does. So each reading
// of the scores is tried with all of those that only excuse outputs, and then the spare ones go.
char *karat_combine_attention_conventions(const karat_failure *failure) {
#define READING(reading, ...) KARAT_##reading,
  static const unsigned readings[] = {CONVENTIONS(READING)};
  const unsigned possible = readings_for(failure),
                 excuses = possible & (KARAT_EMPTY_IS_NAN | KARAT_EMPTY_IS_MEAN |
                                       KARAT_PADDING_LEAKS | KARAT_EMPTY_LSE_IS_ZERO);
  unsigned found = 0;
  for (size_t i = 0; possible && !found && i < 2 * G_N_ELEMENTS(readings); i++) {
    const unsigned tried = readings[i / 2] | excuses | (i % 2 ? KARAT_LSE_IN_BASE_2 : 0);
    if ((!(readings[i / 2] & excuses) || readings[i / 2] == KARAT_EMPTY_IS_NAN) &&
        passes_as(failure, tried))
      found = tried;
  }
  GString *names = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(readings); i++) {
    if (found & readings[i] && passes_as(failure, found & ~readings[i])) found &= ~readings[i];
    if (found & readings[i])
      g_string_append_printf(names, "%s%s", names->len ? "+" : "",
                             karat_attention_conventions[i].name);
  }
  return g_string_free(names, names->len == 0);
}
