// The reader of case files, and then the judge and the results, as in `karat check`.
#include "conformance/base/resources.h"
#include "conformance/base/text.h"
#include "conformance/diagnosis/map.h"
#include "conformance/diagnosis/port_results.h"
#include "conformance/fuzz/target.h"

#define LARGEST_SEED 4096

GPtrArray *karat_fuzz_seeds(void) {
  GPtrArray *seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_autofree char *folder = karat_resource("golden/samples");
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; (name = g_dir_read_name(listing));)
    g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  karat_sort_strings(paths);
  for (guint i = 0; i < paths->len; i++) {
    g_autoptr(GBytes) sample = karat_fuzz_read(paths->pdata[i]);
    if (g_bytes_get_size(sample) <= LARGEST_SEED) g_ptr_array_add(seeds, g_steal_pointer(&sample));
  }
  return seeds;
}

bool karat_fuzz_one(const uint8_t *data, size_t size) {
  g_auto(karat_case_file) file = {0};
  g_autoptr(GError) fault = NULL;
  const bool sound = karat_case_file_read(&file, karat_fuzz_file(data, size), &fault);
  g_assert_true(sound ? !fault : fault && fault->message[0]);
  if (!sound) return false;

  // No tensor is larger than the file, whatever its header says.
  for (int i = 0; i < karat_ops[file.call.op].input_count; i++)
    g_assert_cmpuint(karat_byte_count(karat_input(&file.call, i)), <=, size);
  g_autoptr(karat_judged_case) judged = karat_judged_case_of_file(
      "file", &file, (karat_allowances){.flushes = size % 2, .poison = -1});
  const karat_verdict *verdict = &judged->outcome.verdict;
  g_assert_true(verdict->grade == KARAT_GRADE_EXACT ||
                (verdict->grade <= KARAT_GRADE_FAIL && verdict->detail->len > 0));
  g_autoptr(karat_port_results) results = karat_port_results_new();
  karat_port_results_add(results, judged, KARAT_EXACT);
  if (verdict->wrong) json_decref(karat_map_of(judged));
  return true;
}
