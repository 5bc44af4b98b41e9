// What the family's definition is made of.
#ifndef KARAT_CONFORMANCE_FAMILIES_ATTENTION_ATTENTION_H_
#define KARAT_CONFORMANCE_FAMILIES_ATTENTION_ATTENTION_H_

#include "conformance/generator/generated.h"
#include "reference/attention/sequences.h"

// schedule.c.
void karat_list_attentions(karat_sink *sink);
void karat_list_typical_attentions(karat_sink *sink);
void karat_draw_attention(karat_sink *sink, karat_op op, karat_rng *rng);
void karat_vary_attention(karat_sink *sink, const karat_call *planned);

// large.c.
extern const karat_layer_text karat_attention_layers[];
void karat_list_large_attentions(karat_sink *sink);
void karat_draw_large_attention(karat_sink *sink, karat_op op, karat_rng *rng);

// huge.c.
void karat_list_huge_attentions(karat_sink *sink);

// pages.c.
void karat_mend_attention(karat_call *call);

// bound.c. truth.h has the readings.
bool karat_attention_bound(karat_comparison *comparison);
void karat_judge_attention(karat_comparison *comparison, unsigned reading);

bool karat_excerpt_of_attention(const karat_call *planned, int number, karat_excerpt *part);
bool karat_probe_keys(const karat_call *failed, int64_t element, const karat_tried_port *port,
                      karat_key_picture *picture);

extern const karat_clue karat_attention_clues[];
extern const karat_convention karat_attention_conventions[];
char *karat_combine_attention_conventions(const karat_failure *failure);

#endif  // KARAT_CONFORMANCE_FAMILIES_ATTENTION_ATTENTION_H_
