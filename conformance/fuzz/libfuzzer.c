// A target under libFuzzer. The seeds go into the folder that is its last argument.
#include "conformance/fuzz/target.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
  const char *corpus = (*argv)[*argc - 1];
  g_autoptr(GPtrArray) seeds = karat_fuzz_seeds();
  for (guint i = 0; i < seeds->len && g_file_test(corpus, G_FILE_TEST_IS_DIR); i++) {
    g_autofree char *path = g_strdup_printf("%s/seed%u", corpus, i);
    g_assert_true(g_file_set_contents(path, g_bytes_get_data(seeds->pdata[i], NULL),
                                      (gssize)g_bytes_get_size(seeds->pdata[i]), NULL));
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  (void)karat_fuzz_one(data, size);
  return 0;
}
