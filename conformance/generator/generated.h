// The members of a family's definition that make the cases of its declared operations.
#ifndef KARAT_CONFORMANCE_GENERATOR_GENERATED_H_
#define KARAT_CONFORMANCE_GENERATOR_GENERATED_H_

#include "conformance/generator/data.h"

// Every length of each dimension up to 130, and both sides of each power of two; each kind of data,
// and special values; each pair of any two choices; and malformed calls.
void karat_list_declared(karat_sink *sink);
void karat_list_declared_typical(karat_sink *sink);
// The long thresholds, the family's layers, and sizes that are large in several dimensions at once.
void karat_list_declared_large(karat_sink *sink);
void karat_draw_declared(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_declared_large(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_vary_declared(karat_sink *sink, const karat_call *planned);

// For a family that also has lists of its own. That of its large cases calls the one above.
#define KARAT_GENERATED_BESIDE(large, ...)                                                     \
  .lists = {karat_list_declared, __VA_ARGS__}, .list_typical = karat_list_declared_typical,    \
  .list_large = (large), .draw = karat_draw_declared, .draw_large = karat_draw_declared_large, \
  .vary = karat_vary_declared
#define KARAT_GENERATED KARAT_GENERATED_BESIDE(karat_list_declared_large, NULL)

// For those functions.

// Runs a list for each of the sink's declared operations that may be wanted.
void karat_for_each_schema(karat_sink *sink,
                           void (*list)(karat_sink *sink, const karat_schema *schema));

// The thresholds whose cases are large, or else the rest.
void karat_list_thresholds(karat_sink *sink, const karat_schema *schema, bool large);

void karat_list_pairs(karat_sink *sink, const karat_schema *schema);

void karat_list_malformed(karat_sink *sink, const karat_schema *schema);

// Emits the setting with one thing changed, which the spec is likely to refuse.
void karat_draw_malformed(karat_sink *sink, karat_setting setting, karat_rng *rng);

// Draws everything but the sizes.
karat_setting karat_draw_setting(const karat_schema *schema, karat_rng *rng);

// Draws large sizes too.
karat_setting karat_draw_large_setting(const karat_schema *schema, karat_rng *rng);

#endif  // KARAT_CONFORMANCE_GENERATOR_GENERATED_H_
