// A target as a test: its seeds are sound, and no damage to one breaks a property.
#include <string.h>

#include "conformance/fuzz/target.h"

#define SEED 20261225
#define DAMAGED 8000

static guint below(GRand *random, guint limit) {
  return (guint)g_rand_int_range(random, 0, (gint32)MAX(limit, 1));
}

static void damage(GRand *random, GByteArray *bytes) {
  static const int64_t numbers[] = {
      0, 1, -1, 64, 65, 255, INT32_MAX, INT64_C(1) << 32, INT64_MAX, INT64_MIN};
  const guint at = below(random, bytes->len);
  const int64_t number = numbers[below(random, G_N_ELEMENTS(numbers))];
  if (bytes->len == 0) return;
  switch (below(random, 8)) {
    case 0:
      g_byte_array_set_size(bytes, at);
      break;
    case 1:
      g_byte_array_remove_index(bytes, at);
      break;
    case 2:
    case 3:
      if (at / 8 * 8 + 8 <= bytes->len) memcpy(bytes->data + (size_t)at / 8 * 8, &number, 8);
      break;
    case 4:
      bytes->data[at] ^= (guint8)(1 << below(random, 8));
      break;
    default:  // Another digit leaves JSON sound, and so gets further.
      for (guint i = at; i < bytes->len; i++) {
        if (!g_ascii_isdigit(bytes->data[i])) continue;
        bytes->data[i] = (guint8)('0' + below(random, 10));
        break;
      }
  }
}

static void seeds_are_sound(const void *seeds) {
  const GPtrArray *all = seeds;
  g_assert_cmpuint(all->len, >, 0);
  for (guint i = 0; i < all->len; i++)
    g_assert_true(
        karat_fuzz_one(g_bytes_get_data(all->pdata[i], NULL), g_bytes_get_size(all->pdata[i])));
}

static void damage_breaks_no_property(const void *seeds) {
  const GPtrArray *all = seeds;
  g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
  int sound = 0;
  for (guint i = 0; i < DAMAGED; i++) {
    g_autoptr(GByteArray) bytes = g_bytes_unref_to_array(g_bytes_ref(all->pdata[i % all->len]));
    for (guint blows = 1 + below(random, 3); blows > 0; blows--) damage(random, bytes);
    sound += karat_fuzz_one(bytes->data, bytes->len);
  }
  // Or the damage would test only the first check, or none.
  g_assert_cmpint(sound, >, DAMAGED / 100);
  g_assert_cmpint(sound, <, DAMAGED * 9 / 10);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autoptr(GPtrArray) seeds = karat_fuzz_seeds();
  g_test_add_data_func("/seeds_are_sound", seeds, seeds_are_sound);
  g_test_add_data_func("/damage_breaks_no_property", seeds, damage_breaks_no_property);
  return g_test_run();
}
