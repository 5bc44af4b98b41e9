// Dense and paged attention. Their cases are listed in schedule.c and large.c. The declarations
// give the dimensions that a finding shrinks, and most malformed calls.
#include "conformance/families/attention/attention.h"

#define FINITE "inf nan -1e39 3.402823466385289e38"
#define PARAMS                                                                                     \
  {"scale", "0.125 1", FINITE}, {"causal", .values = "bottom_right"}, {"window", "0", "-1 min"}, { \
    "softcap", "0", "-1 inf nan 1e-39 3.402823466385289e38"                                        \
  }
#define ANY(input) \
  { input, .values = "bell" }

static const karat_declaration attention = {
    .signature =
        "q:T[batch,heads,queries,d] k:T[batch,heads,keys,d] v:T[batch,heads,keys,dv] "
        "mask:T[batch,heads,queries,keys] key_lengths:i32[batch] sinks:f32[heads]",
    .types = "f32 f16 bf16",
    .dims = {{"batch", KARAT_BATCH, 0, 64, 1},
             {"heads", KARAT_BATCH, 1, 128, 1},
             {"queries", KARAT_BATCH, 0, 4096, 1},
             {"keys", KARAT_VECTOR, 0, 32768, 1},
             {"d", KARAT_WINDOW, 0, 576, 1},
             {"dv", KARAT_VECTOR, 0, 576, 1}},
    .domains = {ANY("q"), ANY("k"), ANY("v"), ANY("mask"), ANY("key_lengths"), ANY("sinks"),
                PARAMS},
    .mend = karat_mend_attention,
};

static const karat_declaration paged_attention = {
    .signature =
        "q:T[tokens,heads,d] k:T[pages,size,heads,d] v:T[pages,size,heads,d] "
        "page_table:i32[batch,most] query_starts:i32[batch+1] key_lengths:i32[batch] "
        "sinks:f32[heads]",
    .types = "f32 f16 bf16",
    .dims = {{"batch", KARAT_BATCH, 1, 64, 1},
             {"heads", KARAT_BATCH, 1, 128, 1},
             {"tokens", KARAT_BATCH, 0, 4096, 1},
             {"pages", KARAT_BATCH, 0, 4096, 1},
             {"most", KARAT_WINDOW, 0, 4096, 1},
             {"size", KARAT_WINDOW, 1, 256, 1},
             {"d", KARAT_VECTOR, 0, 576, 1}},
    .domains = {ANY("q"),
                ANY("k"),
                ANY("v"),
                ANY("page_table"),
                ANY("query_starts"),
                ANY("key_lengths"),
                ANY("sinks"),
                PARAMS,
                {"k_scale", "1", FINITE},
                {"v_scale", "1", FINITE}},
    .mend = karat_mend_attention,
};

static const char *const errors[KARAT_STATUS_COUNT] = {[KARAT_BAD_ARGUMENT] = "ATT-12"};

static bool has_groups(const karat_call *call) {
  const karat_attention all = karat_attention_of(call);
  return all.heads > all.key_heads;
}

static bool has_key_heads(const karat_call *call) { return karat_attention_of(call).key_heads > 1; }

static bool is_oblong(const karat_call *call) {
  return call->inputs[0].shape.at[2] != call->inputs[1].shape.at[2];
}

static bool has_other_value_size(const karat_call *call) {
  return call->inputs[1].shape.at[3] != call->inputs[2].shape.at[3];
}

static bool has_many_keys(const karat_call *call) {
  const karat_attention all = karat_attention_of(call);
  return (double)all.page_size * (double)(all.page_table ? all.page_table->shape.at[1] : 1) > 128;
}

static bool has_fp8_cache(const karat_call *call) { return call->inputs[1].dtype == KARAT_F8_E4M3; }

static bool has_several_queries(const karat_call *call) {
  return call->inputs[0].shape.at[0] > call->inputs[3].shape.at[0];
}

#define FLAGS                                                                                    \
  {"query heads share key heads", has_groups}, {"there are several key heads", has_key_heads}, { \
    "there is room for more than 128 keys", has_many_keys                                        \
  }

static const karat_flag dense_flags[] = {FLAGS,
                                         {"the numbers of queries and keys differ", is_oblong},
                                         {"values and keys differ in size", has_other_value_size},
                                         {0}};
static const karat_flag paged_flags[] = {
    FLAGS,
    {"the cache is fp8", has_fp8_cache},
    {"there are more tokens than sequences", has_several_queries},
    {0}};

#define RULES(shape)                                                 \
  {                                                                  \
    shape, {"ATT-6", "ATT-11"}, .layout = (shape), .errors = errors, \
                                .bound = karat_attention_bound       \
  }

static const karat_op_def ops[] = {
    {KARAT_ATTENTION, "attention", RULES("ATT-1"), .declaration = &attention, .flags = dense_flags},
    {KARAT_PAGED_ATTENTION, "attention", RULES("ATT-2"), .declaration = &paged_attention,
     .flags = paged_flags, .typed_input = 1},
    {0},
};

static void complete(karat_call *call) {
  karat_imply(&call->inputs[2], call->inputs[1].dtype, call->inputs[1].shape);
  if (call->op == KARAT_ATTENTION) return;
  const int64_t sequences = call->inputs[3].shape.at[0];
  call->inputs[3].dtype = KARAT_I32;
  karat_imply(karat_input(call, 4), KARAT_I32, KARAT_LIST(MIN(sequences, INT64_MAX - 1) + 1));
  karat_imply(karat_input(call, 5), KARAT_I32, KARAT_LIST(sequences));
  karat_input(call, 6)->dtype = KARAT_F32;
}

// Of each output, with its share of the scores.
static double terms_of(const karat_call *planned) {
  const karat_attention all = karat_attention_of(planned);
  const double keys =
      (double)all.page_size * (double)(all.page_table ? all.page_table->shape.at[1] : 1);
  return MAX(keys, 1) * (1 + (double)(all.depth + 8) / (double)MAX(all.value_depth, 1));
}

static const karat_axes *axes(const karat_call *call, bool of_output) {
  static const karat_axes dense = {4,
                                   {{"batch", "sequence", 0},
                                    {"heads", "head", 1},
                                    {"queries", "query", 2},
                                    {"head size", "channel", 3}}},
                          paged = {3,
                                   {{"tokens", "token", 0},
                                    {"heads", "head", 1},
                                    {"head size", "channel", 2}}};
  (void)of_output;
  return call->op == KARAT_ATTENTION ? &dense : &paged;
}

const karat_family_def karat_attention_family = {.id = KARAT_FAMILY_ATTENTION,
                                                 .ops = ops,
                                                 .lists = {karat_list_attentions},
                                                 .list_large = karat_list_large_attentions,
                                                 .list_huge = karat_list_huge_attentions,
                                                 .list_typical = karat_list_typical_attentions,
                                                 .draw = karat_draw_attention,
                                                 .draw_large = karat_draw_large_attention,
                                                 .vary = karat_vary_attention,
                                                 .layers = karat_attention_layers,
                                                 .complete = complete,
                                                 .terms = terms_of,
                                                 .axes = axes,
                                                 .clues = karat_attention_clues,
                                                 .conventions = karat_attention_conventions,
                                                 .combine = karat_combine_attention_conventions,
                                                 .probe_keys = karat_probe_keys,
                                                 .excerpt = karat_excerpt_of_attention};
