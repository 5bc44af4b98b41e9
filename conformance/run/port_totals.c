#include "conformance/run/port_totals.h"

#include "conformance/base/text.h"
#include "conformance/formulas/formulas.h"
#include "conformance/run/coverage.h"

karat_port_totals *karat_port_totals_new(const char *name) {
  karat_port_totals *totals = g_new0(karat_port_totals, 1);
  totals->name = g_strdup(name);
  totals->operations = json_object();
  return totals;
}

void karat_port_totals_free(void *totals) {
  karat_port_totals *self = totals;
  g_free(self->name);
  g_free(self->skipped);
  g_free(self->digest);
  json_decref(self->operations);
  g_free(self);
}

void karat_port_totals_add(karat_port_totals *totals, const karat_judged_case *judged,
                           karat_level level) {
  const karat_verdict *verdict = &judged->outcome.verdict;
  karat_tally_add(&totals->total, verdict, level);
  karat_tally_add(&totals->by_family[karat_ops[judged->call->op].family], verdict, level);
  karat_coverage_add(totals->operations, karat_trial_case(judged->trial), &judged->outcome,
                     judged->status);
}

void karat_port_totals_waive(karat_port_totals *totals, karat_op op, karat_grade grade) {
  karat_tally *const tallies[] = {&totals->total, &totals->by_family[karat_ops[op].family]};
  for (size_t i = 0; i < G_N_ELEMENTS(tallies); i++) {
    tallies[i]->grades[grade]--;
    tallies[i]->grades[KARAT_GRADE_WAIVED]++;
    tallies[i]->short_of_level--;
  }
}

static json_t *types_of(const karat_kernel *kernel) {
  json_t *types = json_array();
  for (karat_dtype dtype = 0; dtype < KARAT_DTYPE_COUNT; dtype++) {
    if (kernel->types & KARAT_TYPE(dtype))
      json_array_append_new(types, json_string(karat_dtype_names[dtype]));
  }
  return types;
}

static json_t *bits_of(int64_t declared) { return declared ? json_integer(declared) : NULL; }

json_t *karat_port_totals_json(const karat_port_totals *totals, const karat_port_info *port) {
  if (!port)
    return json_pack("{so so}", "name", karat_json_text(totals->name), "skipped",
                     karat_json_text(totals->skipped));
  json_t *kernels = json_array();
  for (int i = 0; i < port->kernel_count; i++) {
    const karat_kernel *kernel = &port->kernels[i];
    json_array_append_new(
        kernels,
        json_pack(
            "{ss so ss sI sI sb sb sb sb so* so* so* so* so* so* so* ss*}", "op",
            karat_ops[kernel->op].name, "types", types_of(kernel), "level",
            karat_level_name(kernel->level), "alignment", (json_int_t)kernel->alignment,
            "overread_bytes", (json_int_t)kernel->overread_bytes, "flushes_subnormals",
            kernel->flushes_subnormals, "optional_outputs", kernel->optional_outputs, "plans",
            port->functions[i].plans, "needs_scratch", port->functions[i].needs_scratch,
            "integer_bits", kernel->integer_bits == 32 ? json_integer(32) : NULL, "strided",
            kernel->strided ? json_true() : NULL, "in_place", kernel->in_place ? json_true() : NULL,
            "operand_bits", bits_of(kernel->operand_bits), "accumulator_bits",
            bits_of(kernel->accumulator_bits), "function_bits", bits_of(kernel->function_bits),
            "batch_invariant", kernel->batch_invariant ? json_true() : NULL, "formula",
            karat_formula_digest(kernel->op)));
  }
  g_autofree char *digest = totals->digest ? g_strconcat("sha256:", totals->digest, NULL) : NULL;
  return json_pack("{so sb ss* si so sb sb so so sO so}", "name", karat_json_text(totals->name),
                   "named", totals->named, "digest", digest, "lost_connections", totals->drops,
                   "device", karat_json_text(port->device.name), "emulated", port->device.emulated,
                   "owns_memory", port->owns_memory, "counts", karat_tally_json(&totals->total),
                   "untested_rules", karat_untested_rules(totals->operations), "operations",
                   totals->operations, "kernels", kernels);
}
