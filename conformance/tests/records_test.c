// A released id means one call, with one set of rules and placements. The goldens hold the inputs
// and results of the fixed cases, and records.txt holds a digest of the rest, for each operation.
// Run with --print to make the file again, once new cases have been added.
#include <stdio.h>
#include <string.h>

#include "conformance/driver/placements.h"
#include "conformance/generator/call_text.h"
#include "conformance/generator/layers.h"
#include "conformance/suite/walk.h"

#define FRESH_CASES 200  // Of each operation.
#define RECORDS "conformance/tests/records.txt"

typedef struct record {
  int cases;
  GChecksum *digest;
} record;

static void append_call(GString *text, const karat_call *call) {
  const karat_op_info *op = &karat_ops[call->op];
  for (int i = 0; i < op->param_count; i++)
    g_string_append_printf(text, " %s",
                           KARAT_ITEMS(karat_param_get(&call->params, op->params + i)));
  for (int i = 0; i < op->input_count; i++)
    g_string_append_printf(text, " %d:%s", karat_input(call, i)->dtype,
                           KARAT_DIMS(karat_input(call, i)->shape));
}

static void append_placements(GString *text, const karat_case *tested, bool optional_outputs) {
  const karat_op_info *op = &karat_ops[tested->call.op];
  karat_call planned = tested->call;
  const karat_placements all =
      karat_placements_for(tested, karat_plan(&planned) == KARAT_OK ? &planned : NULL,
                           &(karat_kernel){.optional_outputs = optional_outputs}, false);
  for (const karat_placement *each = all.at; each < all.at + all.count; each++) {
    g_string_append_printf(text, " (%d %d %d %d %d", each->edge, each->poison,
                           each->optional_outputs, each->threads, each->thread_order);
    for (int i = 0; i < op->input_count; i++)
      g_string_append_printf(text, " %d", each->input_offsets[i]);
    for (int i = 0; i < op->output_count; i++)
      g_string_append_printf(text, " %d", each->output_offsets[i]);
  }
}

// The data that no golden holds.
static void add_data(GChecksum *digest, const karat_case *tested) {
  if (tested->origin != KARAT_LISTED && tested->origin != KARAT_FRESH) return;
  if (tested->depth != KARAT_QUICK) return;
  karat_call call;
  (tested->origin == KARAT_FRESH ? karat_case_build : karat_case_build_earlier)(tested, &call);
  for (int i = 0; i < karat_ops[call.op].input_count; i++)
    g_checksum_update(digest, karat_input(&call, i)->data,
                      (gssize)karat_byte_count(karat_input(&call, i)));
  karat_call_release(&call);
}

static bool add_case(const karat_case *tested, void *records) {
  record *own = (record *)records + tested->call.op;
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%s %s %d %d", tested->id, tested->rules, tested->depth, tested->long_loop);
  append_call(text, &tested->call);
  if (tested->earlier) append_call(text, &tested->earlier->call);
  append_placements(text, tested, false);
  append_placements(text, tested, true);
  g_checksum_update(own->digest, (const guchar *)text->str, (gssize)text->len + 1);
  add_data(own->digest, tested);
  own->cases++;
  return true;
}

static void add_own_calls(record *records) {
  g_autoptr(GArray) calls = g_array_new(false, false, sizeof(karat_call));
  for (karat_family family = 0; family < KARAT_FAMILY_COUNT; family++) {
    size_t count;
    const karat_layer *layers = karat_layers_of(karat_families()[family], &count);
    for (size_t i = 0; i < count; i++) g_array_append_val(calls, layers[i].call);
  }
  karat_walk_cases(&(karat_choice){.calls = calls}, add_case, records);
}

int main(int argc, char **argv) {
  record records[KARAT_OP_COUNT];
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++)
    records[op] = (record){0, g_checksum_new(G_CHECKSUM_MD5)};
  karat_walk_cases(&(karat_choice){.depth = KARAT_FULL}, add_case, records);
  add_own_calls(records);

  g_autoptr(GString) found = g_string_new(NULL);
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) {
    for (uint64_t number = 0; number < FRESH_CASES; number++)
      karat_visit_fresh(&(karat_choice){0}, op, number % 4 == 3, number, add_case, records);
    g_string_append_printf(found, "%s %d %s\n", karat_ops[op].name, records[op].cases,
                           g_checksum_get_string(records[op].digest));
    g_checksum_free(records[op].digest);
  }
  if (argc > 1 && strcmp(argv[1], "--print") == 0) return fputs(found->str, stdout) < 0;
  g_autofree char *recorded = NULL;
  g_assert_true(g_file_get_contents(RECORDS, &recorded, NULL, NULL));
  g_assert_cmpstr(found->str, ==, recorded);
  return 0;
}
