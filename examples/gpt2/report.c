#include "examples/gpt2/report.h"

#include <inttypes.h>

#include "conformance/base/text.h"

static void append_phase(GString *report, const char *name, gpt2_phase phase) {
  if (phase.tokens == 0) return;
  g_string_append_printf(report, "%-9s %" PRId64 " %s in %.3f s, %.1f tokens a second\n", name,
                         phase.tokens, phase.tokens == 1 ? "token" : "tokens", phase.seconds,
                         (double)phase.tokens / phase.seconds);
}

GString *gpt2_text_report(const gpt2_generation *run, const gpt2_tokenizer *tokenizer) {
  GString *report = g_string_new(NULL);
  for (guint i = 0; i < run->sequences->len; i++) {
    const gpt2_sequence *sequence = &g_array_index(run->sequences, gpt2_sequence, i);
    g_autofree char *text = gpt2_decode(tokenizer, sequence->tokens);
    g_string_append_printf(report, "%s\n", text);
    if (run->new_tokens == 0) continue;
    g_string_append_printf(report, "logits    sha256:%s\n\n",
                           g_checksum_get_string(sequence->digest));
  }
  if (run->new_tokens == 0) return report;
  const gpt2_port_info *info = &run->port_info;
  g_autofree char *port = karat_printable(info->port), *device = karat_printable(info->device);
  g_string_append_printf(report, "port      %s, on %s%s\n", port, device,
                         info->emulated ? ", emulated" : "");
  append_phase(report, "prefill", run->prefill);
  append_phase(report, "decoding", run->decoding);
  return report;
}

static json_t *tokens_json(const GArray *tokens, guint begin, guint end) {
  json_t *array = json_array();
  for (guint i = begin; i < end; i++)
    json_array_append_new(array, json_integer(g_array_index(tokens, int32_t, i)));
  return array;
}

static json_t *phase_json(gpt2_phase phase) {
  return json_pack("{sI sf}", "tokens", (json_int_t)phase.tokens, "seconds", phase.seconds);
}

GString *gpt2_json_report(const gpt2_generation *run, const gpt2_tokenizer *tokenizer) {
  json_t *sequences = json_array();
  for (guint i = 0; i < run->sequences->len; i++) {
    const gpt2_sequence *sequence = &g_array_index(run->sequences, gpt2_sequence, i);
    const GArray *tokens = sequence->tokens;
    g_autofree char *text = gpt2_decode(tokenizer, tokens);
    json_array_append_new(
        sequences,
        json_pack("{so so ss ss}", "prompt_tokens", tokens_json(tokens, 0, sequence->prompt_length),
                  "new_tokens", tokens_json(tokens, sequence->prompt_length, tokens->len), "text",
                  text, "digest", g_checksum_get_string(sequence->digest)));
  }
  const gpt2_port_info *info = &run->port_info;
  g_autoptr(json_t) whole =
      json_pack("{so so sb so so so}", "port", karat_json_text(info->port), "device",
                karat_json_text(info->device), "emulated", info->emulated, "sequences", sequences,
                "prefill", phase_json(run->prefill), "decoding", phase_json(run->decoding));
  g_autofree char *text = json_dumps(whole, 0);
  return g_string_append_c(g_string_new(text), '\n');
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not know g_autofree.
GString *gpt2_logits_file(const gpt2_generation *run, int64_t vocabulary) {
  const guint count = run->sequences->len;
  g_auto(GStrv) names = g_new0(char *, count + 1);
  g_autofree karat_tensor *tensors = g_new(karat_tensor, count);
  for (guint i = 0; i < count; i++) {
    const GArray *logits = g_array_index(run->sequences, gpt2_sequence, i).logits;
    names[i] = g_strdup_printf("%u", i);
    tensors[i] = (karat_tensor){KARAT_F32, KARAT_LIST(logits->len / vocabulary, vocabulary),
                                .data = logits->data};
  }
  g_autoptr(json_t) metadata = json_pack("{ss}", "contents", "logits");
  return karat_archive_bytes(metadata, (int)count, (const char *const *)names, tensors);
}
// NOLINTEND(clang-analyzer-unix.Malloc)
