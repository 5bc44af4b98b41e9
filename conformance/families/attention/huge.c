// Attention with a tensor past 2^31 or 2^32 elements or bytes.
#include "conformance/cases/huge.h"

#include "conformance/families/attention/recipe.h"
#include "conformance/generator/data.h"
#include "reference/plan.h"

#define CUT \
  { .step = 61 }
#define SEQUENCES 2
#define PAGES_EACH 3

// Sequences repeat, so that the reference computes only the first piece and the last.
static const karat_huge_layout by_sequences = {.inputs = {CUT, CUT, CUT}, .outputs = {CUT}},
                               with_masks = {.inputs = {CUT, CUT, CUT, CUT}, .outputs = {CUT}};

// The first page, the one in the middle, and the last few. The last sequence is a prompt, and the
// other is decoding.
static void fill_table(karat_call *planned, karat_rng *rng) {
  const karat_attention all = karat_attention_of(planned);
  const int64_t pages = all.k->shape.at[0],
                chosen[SEQUENCES * PAGES_EACH] = {pages - 1, 0,         pages - 3,
                                                  pages / 2, pages - 2, pages - 4};
  karat_write_data(planned->inputs, "bell", rng);
  for (int i = 0; i < SEQUENCES * PAGES_EACH; i++)
    ((int32_t *)all.page_table->data)[i] = (int32_t)chosen[i];
  for (int32_t i = 0; i < SEQUENCES; i++) ((int32_t *)all.query_starts->data)[i] = i;
  ((int32_t *)all.query_starts->data)[SEQUENCES] = (int32_t)all.q->shape.at[0];
  for (int32_t i = 0; i < SEQUENCES; i++)
    ((int32_t *)all.key_lengths->data)[i] = (int32_t)(PAGES_EACH * all.page_size) - i;
}

static void touch_pages(const karat_call *planned, GArray *places) {
  const karat_attention all = karat_attention_of(planned);
  const int64_t size = all.page_size * all.key_heads * all.depth;
  for (int i = 0; i < SEQUENCES * PAGES_EACH; i++) {
    const int64_t start = ((const int32_t *)all.page_table->data)[i] * size;
    for (int64_t place = start; place < start + size; place++) g_array_append_val(places, place);
  }
}

static const karat_huge_layout few_pages = {touch_pages, .thin_inputs = 1 << 1 | 1 << 2,
                                            .fill_rest = fill_table};

static void emit(karat_sink *sink, karat_call call, const karat_huge_layout *layout,
                 int64_t longest) {
  karat_case made = {.call = call};
  if (karat_case_make_huge(&made, layout))
    karat_emit_attention(sink, made, (karat_recipe){.longest = longest});
}

static void list_limit(karat_sink *sink, karat_dtype type, karat_dtype cache,
                       karat_size_limit limit) {
  karat_attention_sizes paged =
      karat_plain_sizes(KARAT_PAGED_ATTENTION, type, SEQUENCES, 10, PAGES_EACH * INT64_C(16));
  paged.key_heads = 2, paged.fp8 = cache != type;
  paged.spare_pages = karat_rows_at(limit, paged.page_size * paged.key_heads * paged.depth);
  emit(sink, karat_attention_call(&paged), &few_pages, paged.keys);
  if (cache != type) return;
  // In turn it is the keys, the queries and the mask that pass the limit.
  for (int i = 0; i < 3; i++) {
    karat_attention_sizes dense = karat_plain_sizes(
        KARAT_ATTENTION, type, karat_rows_at(limit, 4096), i ? 64 : 1, i == 1 ? 2 : 64);
    dense.group = 1, dense.params.causal = KARAT_CAUSAL_NONE;
    if (i == 2) dense.depth = dense.value_depth = 1, dense.mask_dims = 013, dense.mask_rank = 4;
    emit(sink, karat_attention_call(&dense), i == 2 ? &with_masks : &by_sequences, dense.keys);
  }
}

void karat_list_huge_attentions(karat_sink *sink) {
  KARAT_EACH(cache, KARAT_F32, KARAT_F16, KARAT_BF16, KARAT_F8_E4M3) {
    karat_size_limit limits[8];
    for (int i = 0; i < karat_size_limits_of((karat_dtype)cache, limits); i++) {
      if (limits[i].over)
        list_limit(sink, (karat_dtype)MIN(cache, KARAT_BF16), (karat_dtype)cache, limits[i]);
    }
  }
}
