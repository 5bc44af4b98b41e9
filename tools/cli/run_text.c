#include "tools/cli/run_text.h"

#include <stdio.h>
#include <string.h>

#include "conformance/base/text.h"
#include "conformance/run/coverage.h"
#include "conformance/run/waivers.h"
#include "tools/report/formats.h"

static char *declarations_of(const karat_port_info *port, int index) {
  const karat_kernel *kernel = &port->kernels[index];
  GString *text = g_string_new(NULL);
  if (kernel->alignment)
    g_string_append_printf(text, ", needs an alignment of %" PRIu32, kernel->alignment);
  if (kernel->overread_bytes)
    g_string_append_printf(text, ", reads up to %" PRIu32 " bytes past the end",
                           kernel->overread_bytes);
  if (kernel->flushes_subnormals) g_string_append(text, ", flushes subnormals");
  if (kernel->integer_bits == 32) g_string_append(text, ", has 32-bit integers");
  if (kernel->operand_bits)
    g_string_append_printf(text, ", keeps %" PRId64 " bits of each operand", kernel->operand_bits);
  if (kernel->accumulator_bits)
    g_string_append_printf(text, ", keeps %" PRId64 " bits while summing",
                           kernel->accumulator_bits);
  if (kernel->function_bits)
    g_string_append_printf(text, ", has functions of %" PRId64 " bits", kernel->function_bits);
  if (kernel->batch_invariant) g_string_append(text, ", is batch-invariant");
  if (kernel->strided) g_string_append(text, ", takes strides");
  if (kernel->in_place && karat_ops[kernel->op].in_place) g_string_append(text, ", works in place");
  if (port->functions[index].needs_scratch) g_string_append(text, ", needs scratch");
  if (!port->functions[index].plans) g_string_append(text, ", leaves shapes and errors to Karat");
  return g_string_free(text, false);
}

void karat_print_port(const karat_port_totals *totals, const karat_port_info *port) {
  g_autofree char *name = karat_printable(totals->name);
  g_autofree char *device = karat_printable(port->device.name);
  printf("%s: on %s%s\n", name, device, port->device.emulated ? " (emulated)" : "");
  if (port->device.note[0]) karat_print_line("  %s", port->device.note);
  for (int i = 0; i < port->kernel_count; i++) {
    g_autofree char *declarations = declarations_of(port, i);
    if (!declarations[0]) continue;
    printf("  %s", karat_ops[port->kernels[i].op].name);
    for (karat_dtype dtype = 0; dtype < KARAT_DTYPE_COUNT; dtype++) {
      if (port->kernels[i].types & KARAT_TYPE(dtype)) printf(" %s", karat_dtype_names[dtype]);
    }
    printf(":%s\n", declarations + 1);
  }
  (void)fflush(stdout);
}

void karat_print_totals(const karat_port_totals *totals) {
  g_autofree char *name = karat_printable(totals->name);
  g_autofree char *text =
      totals->skipped ? karat_printable(totals->skipped) : karat_tally_text(&totals->total);
  printf("%s: %s%s\n", name, totals->skipped ? "skipped: " : "", text);
  if (totals->drops) printf("  the connection was lost and made again: %d times\n", totals->drops);
  g_autoptr(json_t) port = json_pack("{sO so}", "operations", totals->operations, "untested_rules",
                                     karat_untested_rules(totals->operations));
  karat_print_coverage(port);
  (void)fflush(stdout);
}

// With all families it would be too wide for a terminal, so a later one needs a case that ran.
static bool has_column(const GPtrArray *all_totals, karat_family family) {
  bool ran = family <= KARAT_FAMILY_WINOGRAD && karat_op_count() == KARAT_OP_COUNT;
  for (guint i = 0; !ran && i < all_totals->len; i++) {
    g_autofree char *cell =
        karat_tally_cell(&((const karat_port_totals *)all_totals->pdata[i])->by_family[family]);
    ran = strcmp(cell, "-") != 0;
  }
  return ran;
}

void karat_print_table(const GPtrArray *all_totals) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  glong width = strlen("port");
  for (guint i = 0; i < all_totals->len; i++) {
    g_ptr_array_add(names,
                    karat_printable(((const karat_port_totals *)all_totals->pdata[i])->name));
    width = MAX(width, g_utf8_strlen(names->pdata[i], -1));
  }
  printf("\n%-*s", (int)width, "port");
  for (karat_family family = 0; family <= KARAT_FAMILY_USER; family++) {
    if (has_column(all_totals, family)) printf(" %13s", karat_family_names[family]);
  }
  for (guint i = 0; i < all_totals->len; i++) {
    printf("\n%s%*s", (const char *)names->pdata[i],
           (int)(width - g_utf8_strlen(names->pdata[i], -1)), "");
    for (karat_family family = 0; family <= KARAT_FAMILY_USER; family++) {
      const karat_port_totals *totals = all_totals->pdata[i];
      g_autofree char *cell = karat_tally_cell(&totals->by_family[family]);
      if (has_column(all_totals, family)) printf(" %13s", totals->skipped ? "skipped" : cell);
    }
  }
  printf("\n\n");
}

void karat_print_idle_waivers(const GArray *waivers) {
  for (guint i = 0; i < waivers->len; i++) {
    const karat_waiver *waiver = &g_array_index(waivers, karat_waiver, i);
    g_autofree char *place =
        g_strdup_printf("%s:%d: the waiver for %s", waiver->file, waiver->line, waiver->cases);
    if (waiver->expired) {
      karat_print_line("%s expired on %s", place, waiver->expires);
    } else if (waiver->met > 0 && !waiver->needed) {
      karat_print_line("%s is not needed by any of its %" PRId64 " cases that ran", place,
                       waiver->met);
    }
  }
}
