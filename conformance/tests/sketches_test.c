// Declares a simple matrix product and an attention, to show that the
// generator can express them. They take the first two rows of a table of operations that replaces
// the reference's, and their plans check only what the signatures should guarantee.
#include <string.h>

#include "conformance/cases/crop.h"
#include "conformance/generator/call_text.h"
#include "conformance/generator/generated.h"
#include "conformance/wire/messages.h"
#include "reference/plan.h"

enum { MATMUL, ATTENTION };
enum { A, B, BIAS, A_SCALE, B_SCALE };

typedef struct matmul_params {
  bool transpose_a, transpose_b;
  karat_dtype dtype;
} matmul_params;

typedef struct attention_params {
  double scale;
  int64_t window;
} attention_params;

static int64_t from_end(const karat_call *call, int input, int64_t axis) {
  const karat_list *shape = &karat_input(call, input)->shape;
  return shape->length >= axis ? shape->at[shape->length - axis] : -1;
}

static bool is_vector(const karat_call *call, int input, karat_dtype dtype, int64_t length) {
  return !karat_has_input(call, input) ||
         karat_tensor_is(karat_input(call, input), dtype, KARAT_LIST(length));
}

static karat_status plan_matmul(karat_call *call) {
  matmul_params params;
  memcpy(&params, &call->params, sizeof params);
  const int64_t m = from_end(call, A, 2 - params.transpose_a),
                n = from_end(call, B, 1 + params.transpose_b);
  if (m < 0 || n < 0 ||
      from_end(call, A, 1 + params.transpose_a) != from_end(call, B, 2 - params.transpose_b) ||
      !is_vector(call, BIAS, params.dtype, n) ||
      !(is_vector(call, A_SCALE, KARAT_F32, m) || is_vector(call, A_SCALE, KARAT_F32, 1)) ||
      !(is_vector(call, B_SCALE, KARAT_F32, n) || is_vector(call, B_SCALE, KARAT_F32, 1)))
    return KARAT_BAD_ARGUMENT;
  karat_describe(call->outputs, params.dtype, KARAT_LIST(m, n));
  return KARAT_OK;
}

static karat_status plan_attention(karat_call *call) {
  const int64_t key_heads = from_end(call, 1, 3);
  if (key_heads < 1 || from_end(call, 0, 3) % key_heads ||
      from_end(call, 0, 1) != from_end(call, 1, 1) || from_end(call, 0, 1) % 8 ||
      from_end(call, 1, 2) != from_end(call, 2, 2) ||
      !is_vector(call, 3, KARAT_F32, from_end(call, 0, 3)))
    return KARAT_BAD_ARGUMENT;
  call->outputs[0] = call->inputs[0];
  return KARAT_OK;
}

static const karat_param_info matmul_info[] = {
    {"transpose_a", offsetof(matmul_params, transpose_a), KARAT_PARAM_BOOL, .optional = true},
    {"transpose_b", offsetof(matmul_params, transpose_b), KARAT_PARAM_BOOL, .optional = true},
    {"dtype", offsetof(matmul_params, dtype), KARAT_PARAM_CHOICE, .choices = karat_dtype_names}};
static const karat_param_info attention_info[] = {
    {"scale", offsetof(attention_params, scale), KARAT_PARAM_REAL, .optional = true, .fallback = 1},
    {"window", offsetof(attention_params, window), KARAT_PARAM_INT, .optional = true}};

karat_op_info karat_ops[KARAT_MAX_OPS] = {
    {"matmul", .param_count = 3, .input_count = 5, .output_count = 1, .required_outputs = 1,
     .optional_inputs = 3, .params = matmul_info,
     .inputs = {"a", "b", "bias", "a_scale", "b_scale"}, .outputs = {"output"},
     .plan = plan_matmul},
    {"attention", .param_count = 2, .input_count = 4, .output_count = 1, .required_outputs = 1,
     .optional_inputs = 1, .params = attention_info, .inputs = {"q", "k", "v", "sinks"},
     .outputs = {"output"}, .plan = plan_attention},
};

static const karat_declaration matmul = {
    .signature =
        "a:T[batch...,m,k]@transpose_a=false a:T[batch...,k,m]@transpose_a=true "
        "b:U[k,n]@transpose_b=false b:U[batch...,k,n]@transpose_b=false b:U[n,k]@transpose_b=true "
        "bias:D[n] a_scale:f32[m] a_scale:f32[1] b_scale:f32[n] b_scale:f32[1]",
    .types = "T=f32,U=f32,D=f32 T=bf16,U=bf16,D=bf16 T=u8,U=i8,D=i32",
    .dims = {{"batch", KARAT_BATCH, 0, 64, 1},
             {"m", KARAT_VECTOR, 0, 4096, 1},
             {"n", KARAT_VECTOR, 0, 4096, 1},
             {"k", KARAT_REDUCED, 0, 32768, 1}},
    .domains = {{"a", .values = "bell integers"},
                {"b", .values = "bell integers"},
                {"bias", .values = "bell"},
                {"a_scale", .values = "offset"},
                {"b_scale", .values = "offset"},
                {"transpose_a", .values = "false true"},
                {"transpose_b", .values = "false true"},
                {"dtype", .values = "D"}},
    .most_work = 1 << 24,
};

// Designed data: one key that takes all of the attention.
static bool fill_needle(karat_call *call, int input, const char *kind, karat_rng *rng) {
  if (strcmp(kind, "needle") != 0) return false;
  karat_tensor *keys = karat_input(call, input);
  karat_fill_pattern(keys, KARAT_ZERO, rng);
  karat_set_pattern(keys, karat_rng_below(rng, karat_element_count(keys)), KARAT_THOUSANDS, rng);
  return true;
}

static const karat_declaration attention = {
    .signature =
        "q:T[batch,heads*group,queries,d] k:T[batch,heads,keys,d] v:T[batch,heads,keys,dv] "
        "sinks:f32[heads*group]",
    .types = "f32 f16",
    .dims = {{"batch", KARAT_BATCH, 0, 8, 1},
             {"heads", KARAT_BATCH, 1, 8, 1},
             {"group", KARAT_WINDOW, 1, 8, 1},
             {"queries", KARAT_VECTOR, 0, 2048, 1},
             {"keys", KARAT_REDUCED, 0, 32768, 1},
             {"d", KARAT_REDUCED, 8, 256, 8},
             {"dv", KARAT_VECTOR, 8, 256, 8}},
    .domains = {{"q", .values = "bell offset"},
                {"k", .values = "bell needle"},
                {"v", .values = "bell ones"},
                {"sinks", .values = "bell"},
                {"scale", .values = "0.125 1"},
                {"window", .values = "0 1 17"}},
    .most_work = 1 << 26,
    .fill = fill_needle,
};

static const char *const errors[KARAT_STATUS_COUNT] = {[KARAT_BAD_ARGUMENT] = "ERROR"};
static const karat_op_def ops[] = {
    {MATMUL, .rules = {"SHAPE", {"VALUE"}, .errors = errors}, .declaration = &matmul},
    {ATTENTION, .rules = {"SHAPE", {"VALUE"}, .errors = errors}, .declaration = &attention},
    {0}};
static const karat_family_def family = {
    .ops = ops, KARAT_GENERATED, .layers = (karat_layer_text[]){{0}}};

typedef struct survey {
  int sound[2], refused;
  GPtrArray *ids;
} survey;

// The last input lies in `more_inputs`.
static void send_and_receive(const karat_case *made) {
  g_autofree karat_request *sent = g_new0(karat_request, 1), *received = g_new0(karat_request, 1);
  karat_case_build(made, &sent->call);
  sent->placements.count = 1;
  karat_bytes frame = {0};
  karat_put_request(&frame, KARAT_FRAME_CALL, sent);
  frame.position = KARAT_FRAME_HEADER_SIZE;
  g_assert_true(karat_get_request(&frame, received));
  g_assert_cmpuint(received->call.absent_inputs, ==, sent->call.absent_inputs);
  for (int i = 0; i < karat_ops[made->call.op].input_count; i++) {
    const karat_tensor *before = karat_input(&sent->call, i),
                       *after = karat_input(&received->call, i);
    g_assert_cmpmem(before->data, karat_byte_count(before), after->data, karat_byte_count(after));
  }
  karat_bytes_free(&frame);
  karat_call_release(&sent->call);
}

static bool visit(const karat_case *made, void *context) {
  survey *work = context;
  karat_call planned = made->call;
  const bool sound = karat_plan(&planned) == KARAT_OK;
  *(sound ? &work->sound[planned.op] : &work->refused) += 1;
  g_ptr_array_add(work->ids, g_strdup(made->id));
  g_assert_cmpfloat(karat_elements_of(&made->call), <, 0x1p25);
  if (made->origin == KARAT_LISTED) send_and_receive(made);
  return true;
}

static void expect_id(const survey *work, const char *glob) {
  for (guint i = 0; i < work->ids->len; i++) {
    if (g_pattern_match_simple(glob, work->ids->pdata[i])) return;
  }
  g_test_fail_printf("no case matches %s", glob);
}

static void both_get_their_cases(void) {
  g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  survey work = {.ids = ids};
  karat_sink sink = {&family, &(karat_choice){0}, visit, &work, .seen = seen};
  karat_sink_list(&sink, KARAT_LISTED, family.lists[0]);
  g_assert_cmpint(work.refused, >, 50);
  const int refused = work.refused;
  karat_sink_list(&sink, KARAT_LARGE, family.list_large);
  for (uint64_t number = 0; number < 100; number++)
    karat_sink_draw(&sink, (karat_op)(number % 2), true, number);
  g_assert_cmpint(work.refused, ==, refused);
  // One small fresh case in twelve has something changed, and the plans refuse some of those.
  for (uint64_t number = 0; number < 300; number++)
    karat_sink_draw(&sink, (karat_op)(number % 2), false, number);
  g_assert_cmpint(work.refused - refused, ==, 11);
  g_test_message("%d products and %d attentions", work.sound[MATMUL], work.sound[ATTENTION]);
  g_assert_cmpint(MIN(work.sound[MATMUL], work.sound[ATTENTION]), >, 1000);

  expect_id(&work, "matmul/u8/*transpose_a=true/transpose_b=true/dtype=i32/*");
  expect_id(&work, "matmul/bf16/a=2x3x*/b=2x3x*");
  expect_id(&work, "matmul/*/a_scale=1/b_scale=1/*");
  expect_id(&work, "matmul/f32/a=*x32767/b=32767x*+thousands@*/large");
  expect_id(&work, "attention/f16/q=*x96/k=*x96/v=*");
  expect_id(&work, "attention/*/window=17/*,needle,*");
}

static void axes_of_one_dimension_are_found(void) {
  const karat_schema *schema = karat_schema_of(ops);
  karat_setting setting = karat_usual_setting(schema);
  setting.values[1] = "true";
  setting.forms[A_SCALE] = 1;
  const karat_call call = karat_call_of(&setting);
  g_autofree char *text = karat_call_text(&family, &call, " ");
  g_assert_cmpstr(
      text, ==,
      "matmul f32 a=3x19x37 b=21x37 bias=21 a_scale=1 b_scale=21 transpose_b=true dtype=f32");
  int64_t multiple;
  const int n = karat_key_of_axis(schema, &call, B, 0, &multiple);
  g_assert_cmpint(karat_key_of_axis(schema, &call, BIAS, 0, &multiple), ==, n);
  g_assert_cmpint(karat_key_of_axis(schema, &call, B_SCALE, 0, &multiple), ==, n);
  g_assert_cmpint(karat_key_of_axis(schema, &call, B, 1, &multiple), !=, n);
  g_assert_cmpint(karat_key_of_axis(schema, &call, B, 1, &multiple), ==,
                  karat_key_of_axis(schema, &call, A, 2, &multiple));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/sketches/cases", both_get_their_cases);
  g_test_add_func("/sketches/axes", axes_of_one_dimension_are_found);
  return g_test_run();
}
