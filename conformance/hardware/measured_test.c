// NVIDIA's models against real tensor cores: `measured_test FOLDER`. The folder holds the
// measurements of Khattak and Mikaitis (github.com/north-numerical-computing/MATLAB-tensor-core),
// converted to safetensors.
//
// Each *.safetensors file is one GPU and one type. Its metadata's "gpu" is V100, A100, Ada, H100 or
// B200. Tensors a and b have the shape [rows, terms] and the operands' type, with TF32 as F32.
// Tensors c and d are F32 of the shape [rows], and the GPU gave d[i] = c[i] + sum(a[i] * b[i]).
#include <glib.h>

#include "conformance/hardware/units.h"
#include "conformance/suite/safetensors.h"
#include "reference/element.h"

static karat_unit unit_named(const char *name) {
  static const char *const names[] = {[KARAT_V100] = "V100",
                                      [KARAT_A100] = "A100",
                                      [KARAT_ADA] = "Ada",
                                      [KARAT_H100] = "H100",
                                      [KARAT_B200] = "B200"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    if (g_strcmp0(name, names[i]) == 0) return (karat_unit)i;
  g_error("there is no model of the GPU \"%s\"", name ? name : "");
}

// Free the result with g_free().
static float *widened(const karat_archive *archive, const char *name, int64_t count) {
  karat_tensor tensor;
  g_assert_true(karat_archive_get(archive, name, &tensor));
  g_assert_cmpint(karat_element_count(&tensor), ==, count);
  float *values = g_new(float, (size_t)count);
  for (int64_t i = 0; i < count; i++) values[i] = karat_load(&tensor, i);
  g_free(tensor.data);
  return values;
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not know g_autofree.
static void check_file(const char *path) {
  g_auto(karat_archive) archive = {0};
  g_autoptr(GError) error = NULL;
  karat_archive_open(&archive, path, &error);
  g_assert_no_error(error);
  const karat_unit unit = unit_named(json_string_value(json_object_get(archive.metadata, "gpu")));
  karat_tensor operand;
  g_assert_true(karat_archive_describe(&archive, "a", &operand));
  g_assert_true(karat_unit_takes(unit, operand.dtype));
  g_assert_true(operand.shape.length == 2 && karat_element_count(&operand) > 0);
  const int64_t rows = operand.shape.at[0], terms = operand.shape.at[1];
  g_autofree float *a = widened(&archive, "a", rows * terms);
  g_autofree float *b = widened(&archive, "b", rows * terms);
  g_autofree float *c = widened(&archive, "c", rows);
  g_autofree float *d = widened(&archive, "d", rows);

  int64_t wrong = 0;
  for (int64_t i = 0; i < rows; i++) {
    const float got =
        karat_unit_dot(unit, operand.dtype, a + i * terms, b + i * terms, terms, c[i]);
    if (karat_f32_bits(got) != karat_f32_bits(d[i]) && wrong++ == 0)
      g_test_message("row %" G_GINT64_FORMAT ": expected %a, got %a", i, d[i], got);
  }
  g_test_message("%s: %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " reproduced", path, rows - wrong,
                 rows);
  if (wrong > 0) g_test_fail();
}
// NOLINTEND(clang-analyzer-unix.Malloc)

static void every_measured_result_is_reproduced(const void *folder) {
  if (!folder) {
    g_test_skip("give the folder of measurements as the argument");
    return;
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(GDir) directory = g_dir_open(folder, 0, &error);
  g_assert_no_error(error);
  int files = 0;
  for (const char *name; (name = g_dir_read_name(directory));) {
    if (!g_str_has_suffix(name, ".safetensors")) continue;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    check_file(path);
    files++;
  }
  g_assert_cmpint(files, >, 0);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_data_func("/measured/nvidia", argc > 1 ? argv[1] : NULL,
                       every_measured_result_is_reproduced);
  return g_test_run();
}
