#include "examples/gpt2/generation.h"

#include <math.h>

#include "examples/gpt2/connection.h"

static gpt2_sequence *sequence_at(const gpt2_generation *run, guint index) {
  return &g_array_index(run->sequences, gpt2_sequence, index);
}

static gpt2_setup setup_of(const gpt2_generation *run, const gpt2_config *config) {
  gpt2_setup setup = {.config = *config,
                      .threads = run->threads,
                      .sequences = run->sequences->len,
                      .steps = run->new_tokens};
  for (guint i = 0; i < run->sequences->len; i++) {
    const int64_t prompt = sequence_at(run, i)->prompt_length;
    const int64_t length = prompt + run->new_tokens - 1;  // The last token is not fed back.
    setup.longest_sequence = MAX(setup.longest_sequence, length);
    setup.cached_tokens += length;
    setup.step_tokens += run->use_cache ? prompt : length;
  }
  return setup;
}

static bool load_model(gpt2_generation *run, gpt2_connection *runner,
                       const gpt2_checkpoint *checkpoint, GError **error) {
  const gpt2_setup setup = setup_of(run, &checkpoint->config);
  gpt2_send(runner, &setup, sizeof setup);
  if (!gpt2_receive(runner, &run->port_info, sizeof run->port_info, error)) return false;
  run->port_info.port[KARAT_TEXT_SIZE - 1] = run->port_info.device[KARAT_TEXT_SIZE - 1] = '\0';
  run->port_info.emulated |= runner->emulated;
  for (int64_t i = 0; i < gpt2_weight_count(&checkpoint->config); i++) {
    const karat_tensor weight = gpt2_checkpoint_weight(checkpoint, i);
    gpt2_send(runner, &weight.shape, sizeof weight.shape);
    gpt2_send(runner, weight.data, karat_byte_count(&weight));
    g_free(weight.data);
  }
  return gpt2_receive(runner, NULL, 0, error);
}

// Sends the last token of each sequence that goes on, or for a restart all of its tokens. Returns
// how many it sent.
static int64_t send_step(const gpt2_generation *run, gpt2_connection *runner, bool restart) {
  g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(int32_t));
  gpt2_send(runner, &(gpt2_step){restart}, sizeof(gpt2_step));
  for (guint i = 0; i < run->sequences->len; i++) {
    const GArray *all = sequence_at(run, i)->tokens;
    const guint count = sequence_at(run, i)->ended ? 0 : restart ? all->len : 1;
    gpt2_send(runner, &(int32_t){(int32_t)count}, sizeof(int32_t));
    g_array_append_vals(tokens, &g_array_index(all, int32_t, all->len - count), count);
  }
  gpt2_send(runner, tokens->data, tokens->len * sizeof(int32_t));
  return tokens->len;
}

// The first of the largest, or -1 if a logit is not finite.
static int32_t argmax(const float *logits, int64_t count) {
  int32_t best = -1;
  float largest = -INFINITY;
  for (int32_t i = 0; i < count; i++) {
    if (!isfinite(logits[i])) return -1;
    if (logits[i] <= largest) continue;
    largest = logits[i];
    best = i;
  }
  return best;
}

// Gives each sequence in `active` its next token, from its row of the logits.
static bool choose_tokens(const GPtrArray *active, const float *logits, int64_t vocabulary,
                          GError **error) {
  for (guint i = 0; i < active->len; i++) {
    const gpt2_sequence *sequence = active->pdata[i];
    const int32_t token = argmax(logits + i * vocabulary, vocabulary);
    if (token < 0)
      return KARAT_FAIL(error, "a logit is not finite: the port or a weight is faulty");
    g_array_append_val(sequence->tokens, token);
  }
  return true;
}

// Takes the sequences that have ended out of `active`.
static void record_step(const gpt2_generation *run, GPtrArray *active, const float *logits,
                        int64_t vocabulary) {
  for (guint i = active->len; i-- > 0;) {
    gpt2_sequence *sequence = active->pdata[i];
    const float *row = logits + i * vocabulary;
    g_checksum_update(sequence->digest, (const guchar *)row, vocabulary * (gssize)sizeof *row);
    if (sequence->logits) g_array_append_vals(sequence->logits, row, (guint)vocabulary);
    sequence->ended =
        g_array_index(sequence->tokens, int32_t, sequence->tokens->len - 1) == run->end_of_text;
    if (sequence->ended) g_ptr_array_remove_index(active, i);
  }
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not know g_autofree.
static bool run_steps(gpt2_generation *run, gpt2_connection *runner, int64_t vocabulary,
                      GError **error) {
  g_autoptr(GPtrArray) active = g_ptr_array_new();
  for (guint i = 0; i < run->sequences->len; i++) g_ptr_array_add(active, sequence_at(run, i));
  const size_t row_bytes = (size_t)vocabulary * sizeof(float);
  g_autofree float *logits = g_malloc_n(active->len, row_bytes);

  for (int step = 0; step < run->new_tokens && active->len > 0; step++) {
    const gint64 start = g_get_monotonic_time();
    const int64_t sent = send_step(run, runner, step == 0 || !run->use_cache);
    if (!gpt2_receive(runner, logits, active->len * row_bytes, error) ||
        !choose_tokens(active, logits, vocabulary, error))
      return false;
    gpt2_phase *phase = step == 0 ? &run->prefill : &run->decoding;
    phase->seconds += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    phase->tokens += step == 0 ? sent : active->len;
    record_step(run, active, logits, vocabulary);
  }
  return true;
}
// NOLINTEND(clang-analyzer-unix.Malloc)

bool gpt2_generate(gpt2_generation *run, const gpt2_checkpoint *checkpoint, GError **error) {
  g_auto(gpt2_connection) runner = {0};
  if (gpt2_connect(&runner, run->port, error) && load_model(run, &runner, checkpoint, error) &&
      run_steps(run, &runner, checkpoint->config.vocabulary, error))
    return true;
  g_prefix_error(error, "port %s: ", run->port);
  return false;
}
