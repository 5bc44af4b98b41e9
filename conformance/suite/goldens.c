#include "conformance/suite/goldens.h"

#include <string.h>
#include <xxhash.h>

#include "conformance/base/resources.h"
#include "conformance/judge/judge.h"
#include "conformance/suite/kept_results.h"

#define MANIFEST_HEADER \
  "# Karat goldens, format 1, spec version " G_STRINGIFY(KARAT_SPEC_VERSION) "\n"
#define SMALL_CASE_BYTES 16384

// For what is remembered from one case to the next.
static GRecMutex lock;
#define LOCKED() g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock)

G_GNUC_PRINTF(2, 3) static void hash_line(XXH3_state_t *state, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  XXH3_64bits_update(state, line, strlen(line));
}

static void hash_tensor(XXH3_state_t *state, const char *name, const karat_tensor *tensor) {
  hash_line(state, "%s %s", name, karat_dtype_names[tensor->dtype]);
  for (int64_t i = 0; i < tensor->shape.length; i++)
    hash_line(state, " %" PRId64, tensor->shape.at[i]);
  hash_line(state, "\n");
  XXH3_64bits_update(state, tensor->data, karat_byte_count(tensor));
}

static uint64_t digest_of(const karat_call *call, karat_status status) {
  const karat_op_info *op = &karat_ops[call->op];
  XXH3_state_t *state = XXH3_createState();
  XXH3_64bits_reset(state);
  for (int i = 0; i < op->input_count; i++) {
    if (karat_has_input(call, i)) hash_tensor(state, op->inputs[i], karat_input(call, i));
  }
  for (int i = 0; i < op->output_count && status == KARAT_OK; i++)
    hash_tensor(state, op->outputs[i], &call->outputs[i]);
  if (status == KARAT_OK && call->view >= 0) hash_line(state, "view %" PRId64 "\n", call->view);
  if (status != KARAT_OK) hash_line(state, "error %s\n", karat_statuses[status].name);
  if (karat_statuses[status].index_name)
    hash_line(state, "%s %" PRId64 "\n", karat_statuses[status].index_name, call->error_index);
  const uint64_t digest = XXH3_64bits_digest(state);
  XXH3_freeState(state);
  return digest;
}

// Each id's digest as text. Manifests are read on first use, and kept until the process ends.
static GHashTable *manifest_of(karat_family family, GError **error) {
  static GHashTable *manifests[KARAT_FAMILY_COUNT];
  LOCKED();
  if (manifests[family]) return manifests[family];
  g_autofree char *path = g_strdup_printf("golden/manifests/%s.txt", karat_family_names[family]);
  g_autofree char *text = NULL;
  if (!karat_read_resource(path, &text, error)) return NULL;
  if (!g_str_has_prefix(text, MANIFEST_HEADER)) {
    (void)KARAT_FAIL(error, "%s is not for spec version %d; see docs/contributing.md", path,
                     KARAT_SPEC_VERSION);
    return NULL;
  }
  manifests[family] = g_hash_table_new(g_str_hash, g_str_equal);
  char *rest = NULL;
  for (char *id = strtok_r(text + strlen(MANIFEST_HEADER), " \n", &rest); id;
       id = strtok_r(NULL, " \n", &rest)) {
    g_hash_table_insert(manifests[family], g_strdup(id), g_strdup(strtok_r(NULL, " \n", &rest)));
  }
  return manifests[family];
}

static bool compute(const char *id, karat_call *call, karat_status *status, GError **error) {
  *status = karat_expect(call, true);
  if (*status == KARAT_FAILED && karat_is_user_op(call->op) && call->note[0])
    return KARAT_FAIL(error, "%s; that was in the case %s", call->note, id);
  return *status != KARAT_FAILED || KARAT_FAIL(error, "the reference ran out of memory on %s", id);
}

static bool compare(karat_op op, const char *name, uint64_t digest, GError **error) {
  GHashTable *manifest = manifest_of(karat_ops[op].family, error);
  if (!manifest) return false;
  const char *golden = g_hash_table_lookup(manifest, name);
  if (!golden) return KARAT_FAIL(error, "%s has no golden; see docs/contributing.md", name);
  if (digest == g_ascii_strtoull(golden, NULL, 16)) return true;
  return KARAT_FAIL(error,
                    "the reference does not match its golden on %s, so it can judge nothing: it is "
                    "miscompiled, or was changed (docs/contributing.md)",
                    name);
}

typedef struct group_sum {
  uint64_t digest;
  GError **error;
} group_sum;

static bool add_to_group(const karat_case *visited, void *context) {
  group_sum *sum = context;
  karat_call call;
  karat_status status;
  karat_case_build(visited, &call);
  const bool computed = compute(visited->id, &call, &status, sum->error);
  if (computed) {
    g_autofree char *line =
        g_strdup_printf("%s %016" PRIx64, visited->id, digest_of(&call, status));
    sum->digest += XXH3_64bits(line, strlen(line));
  }
  karat_call_release(&call);
  return computed;
}

// An enumeration has one golden for each type, which is checked once in a process.
static bool check_group(const karat_case *member, GError **error) {
  static GHashTable *checked;
  LOCKED();
  if (!checked) checked = g_hash_table_new(g_str_hash, g_str_equal);
  const char *id = member->id, *after_type = strchr(strchr(id, '/') + 1, '/');
  g_autofree char *group =
      g_strdup_printf("%.*s/*%s", (int)(after_type - id), id, strrchr(id, '/'));
  if (g_hash_table_contains(checked, group)) return true;
  group_sum sum = {0, error};
  return karat_walk_cases(&(karat_choice){.depth = KARAT_FULL, .filters = (char *[]){group, NULL}},
                          add_to_group, &sum) &&
         compare(member->call.op, group, sum.digest, error) &&
         g_hash_table_add(checked, g_strdup(group));
}

bool karat_has_golden(const karat_case *tested) {
  return !karat_is_user_op(tested->call.op) &&
         (tested->origin == KARAT_LISTED || tested->origin == KARAT_LARGE);
}

bool karat_adopt_result(const karat_case *built, karat_call *call, const karat_result *result) {
  const karat_op_info *op = &karat_ops[call->op];
  karat_call adopted = *call;
  if (result->status != KARAT_OK || result->output_count != op->output_count ||
      karat_plan(&adopted) != KARAT_OK || !karat_shapes_agree(&adopted, result))
    return false;
  for (int i = 0; i < op->output_count; i++) {
    if (!result->outputs[i].data) return false;
  }
  for (int i = 0; i < op->output_count; i++) {
    const size_t bytes = karat_byte_count(&adopted.outputs[i]);
    adopted.outputs[i].data = memcpy(g_malloc(bytes + 1), result->outputs[i].data, bytes);
  }
  karat_make_nans_canonical(&adopted);
  const bool matches = compare(call->op, built->id, digest_of(&adopted, KARAT_OK), NULL);
  if (matches) *call = adopted;
  for (int i = 0; !matches && i < op->output_count; i++) g_free(adopted.outputs[i].data);
  return matches;
}

bool karat_expect_golden(const karat_case *built, karat_call *call, karat_status *status,
                         GError **error) {
  if (karat_recall_result(built->id, call, status)) return true;
  const gint64 start = g_get_monotonic_time();
  if (!compute(built->id, call, status, error)) return false;
  const gint64 microseconds = g_get_monotonic_time() - start;
  const bool sound = karat_has_golden(built)
                         ? compare(call->op, built->id, digest_of(call, *status), error)
                     : built->origin == KARAT_ENUMERATED ? check_group(built, error)
                                                         : karat_check_reference(call->op, error);
  if (sound && *status == KARAT_OK && !built->huge_layout && built->origin != KARAT_SHRUNK)
    karat_offer_result(built->id, call, microseconds);
  return sound;
}

static bool check_if_small(const karat_case *visited, void *error) {
  karat_call call = visited->call;
  if (karat_plan(&call) == KARAT_OK &&
      karat_input_bytes(&call) + karat_byte_count(&call.outputs[0]) > SMALL_CASE_BYTES)
    return true;
  karat_status status;
  karat_case_build(visited, &call);
  const bool matches = karat_expect_golden(visited, &call, &status, error);
  karat_call_release(&call);
  return matches;
}

bool karat_check_reference(karat_op op, GError **error) {
  static bool checked[KARAT_OP_COUNT];
  if (karat_is_user_op(op)) return true;  // Its formula is all that there is.
  LOCKED();
  if (checked[op]) return true;
  g_autofree char *filter = g_strconcat(karat_ops[op].name, "/*", NULL);
  const karat_choice choice = {.filters = (char *[]){filter, NULL},
                               .excluded = (char *[]){KARAT_LARGE_CASES, NULL}};
  checked[op] = karat_walk_cases(&choice, check_if_small, error);
  return checked[op];
}
