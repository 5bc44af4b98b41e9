// What the family's definition is made of.
#ifndef KARAT_CONFORMANCE_FAMILIES_PRODUCT_PRODUCT_H_
#define KARAT_CONFORMANCE_FAMILIES_PRODUCT_PRODUCT_H_

#include "conformance/cases/draw.h"
#include "conformance/generator/generated.h"
#include "reference/product/terms.h"

// data.c. The first input's kind writes all of the inputs.
bool karat_fill_product(karat_call *call, int input, const char *kind, karat_rng *rng);

// The other kinds that suit a call, up to a NULL. The first three are the most telling.
const char *const *karat_product_kinds(const karat_call *call);

// Sends a call with this kind of data. `special` is -1, or else one of data.h's special values,
// which goes into the input of that number if it can hold one.
void karat_emit_product(karat_sink *sink, karat_case made, const char *kind, int special,
                        int input);

// schedule.c.
void karat_list_products(karat_sink *sink);
void karat_list_typical_products(karat_sink *sink);
void karat_list_typical_large_products(karat_sink *sink);
void karat_list_large_products(karat_sink *sink);
void karat_draw_product(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_draw_large_product(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_vary_product(karat_sink *sink, const karat_call *planned);

// layers.c.
extern const karat_layer_text karat_product_layers[];
void karat_list_product_layers(karat_sink *sink);

// huge.c.
void karat_list_huge_products(karat_sink *sink);

// misfits.c.
void karat_list_misfit_products(karat_sink *sink);

// family.c: gives the inputs their types, and the shapes that follow from the others'.
void karat_complete_product(karat_call *call);

bool karat_product_bound(karat_comparison *comparison);
char *karat_measure_product(const karat_call *failed, const karat_tried_port *port);

extern const karat_clue karat_product_clues[];
extern const karat_convention karat_product_conventions[];

static inline bool karat_has_integer_sums(const karat_call *call) {
  return call->op != KARAT_QUANTIZED_MATMUL && call->inputs[1].dtype == KARAT_I8;
}

#endif  // KARAT_CONFORMANCE_FAMILIES_PRODUCT_PRODUCT_H_
