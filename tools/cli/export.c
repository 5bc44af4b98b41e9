// karat list and karat export.
#include <errno.h>
#include <stdio.h>

#include "conformance/base/saving.h"
#include "conformance/base/text.h"
#include "conformance/judge/judge.h"
#include "conformance/suite/case_file.h"
#include "conformance/suite/goldens.h"
#include "tools/cli/options.h"
#include "tools/cli/progress.h"

int karat_list_cases(const karat_options *options, GError **error) {
  if (options->arguments[0]) {
    (void)KARAT_FAIL(error, "list takes no arguments; choose cases with --filter");
    return KARAT_EXIT_TROUBLE;
  }
  g_autoptr(GPtrArray) ids = karat_ids_of(&options->config.choice);
  if (karat_count_cases(&options->config.choice, ids, error) == 0) return KARAT_EXIT_TROUBLE;
  for (guint i = 0; i < ids->len && puts(ids->pdata[i]) >= 0; i++) continue;
  return KARAT_EXIT_PASSED;
}

typedef struct exporter {
  const karat_options *options;
  karat_progress *progress;
  GError **error;
  int64_t left_out, kept;
  char *first_kept;
} exporter;

static bool write_case(exporter *work, const karat_case *visited, karat_call *call) {
  karat_status status;
  if (work->options->unchecked && !karat_is_user_op(call->op)) {
    status = karat_expect(call, true);
    if (status == KARAT_FAILED)
      return KARAT_FAIL(work->error, "the reference ran out of memory on %s", visited->id);
  } else if (!karat_expect_golden(visited, call, &status, work->error)) {
    return false;
  }
  g_autofree char *path =
      g_strdup_printf("%s/%s.safetensors", work->options->arguments[0], visited->id);
  g_autofree char *folder = g_path_get_dirname(path);
  if (g_mkdir_with_parents(folder, 0777) != 0)
    return KARAT_FAIL(work->error, "cannot make %s: %s", folder, g_strerror(errno));
  g_autoptr(GString) bytes =
      karat_case_file_bytes(visited, call, status, work->options->inputs_only);
  if (work->options->force || karat_loses_nothing(path, bytes))
    return karat_save(path, bytes, work->error);
  if (work->kept++ == 0) work->first_kept = g_steal_pointer(&path);
  return true;
}

static bool export_case(const karat_case *visited, void *context) {
  exporter *work = context;
  karat_progress_step(work->progress, false);
  if (visited->huge_layout) {
    work->left_out++;
    return true;
  }
  karat_call call;
  karat_case_build(visited, &call);
  const bool written = write_case(work, visited, &call);
  karat_call_release(&call);
  return written;
}

int karat_export(const karat_options *options, GError **error) {
  if (g_strv_length(options->arguments) != 1 || !options->arguments[0][0]) {
    (void)KARAT_FAIL(error, "export takes one folder");
    return KARAT_EXIT_TROUBLE;
  }
  const int64_t total = karat_count_cases(&options->config.choice, NULL, error);
  if (total == 0) return KARAT_EXIT_TROUBLE;
  exporter work = {options, karat_progress_start("export", total, 0), .error = error};
  const bool whole = karat_walk_cases(&options->config.choice, export_case, &work);
  karat_progress_end(work.progress);
  g_autofree char *first_kept = work.first_kept;
  if (!whole) return KARAT_EXIT_TROUBLE;
  if (work.left_out == total) {
    (void)KARAT_FAIL(error, "the chosen cases are all huge, and too large for files");
    return KARAT_EXIT_TROUBLE;
  }
  g_autofree char *folder = karat_printable(options->arguments[0]);
  printf("wrote %" PRId64 " case files to %s\n", total - work.left_out - work.kept, folder);
  if (work.left_out)
    printf("left out %" PRId64 " huge cases, which are too large for files\n", work.left_out);
  if (work.kept == 0) return KARAT_EXIT_PASSED;
  (void)KARAT_FAIL(error,
                   "kept %" PRId64
                   " files that have other contents and may be recordings, such as "
                   "%s; --force replaces them",
                   work.kept, first_kept);
  return KARAT_EXIT_TROUBLE;
}
