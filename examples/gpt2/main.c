// The command: it continues prompts with GPT-2 on any port. README.md is its manual.
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>

#include "conformance/base/files.h"
#include "conformance/base/text.h"
#include "examples/gpt2/report.h"

#define MAX_THREADS 1024

typedef struct options {
  char *model, *port, *logits, **prompts;
  int tokens, threads;
  gboolean no_cache, json;
} options;

static void clear_options(options *given) {
  g_free(given->model);
  g_free(given->port);
  g_free(given->logits);
  g_strfreev(given->prompts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(options, clear_options)

static bool parse_options(options *given, int argc, char **argv, GError **error) {
  // As file names, the prompts keep their bytes in any locale.
  const GOptionEntry entries[] = {
      {"model", 0, 0, G_OPTION_ARG_FILENAME, &given->model, "The model's folder", "FOLDER"},
      {"port", 0, 0, G_OPTION_ARG_FILENAME, &given->port,
       "A built-in port, or a library (default: reference)", "PORT"},
      {"tokens", 0, 0, G_OPTION_ARG_INT, &given->tokens,
       "The most tokens to add to each prompt (default: 20)", "N"},
      {"threads", 0, 0, G_OPTION_ARG_INT, &given->threads,
       "How many threads the port is to use (default: 0, for any number)", "N"},
      {"no-cache", 0, 0, G_OPTION_ARG_NONE, &given->no_cache,
       "Compute every key and value again for each token", NULL},
      {"json", 0, 0, G_OPTION_ARG_NONE, &given->json, "Print JSON, with the tokens' ids", NULL},
      {"logits", 0, 0, G_OPTION_ARG_FILENAME, &given->logits,
       "Write the logits to a safetensors file", "FILE"},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->prompts, NULL, "PROMPT..."},
      {0}};
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_summary(context, "Continues each prompt with GPT-2, greedily, on a port.");
  g_option_context_add_main_entries(context, entries, NULL);
  if (!g_option_context_parse(context, &argc, &argv, error)) return false;
  if (!given->model) return KARAT_FAIL(error, "name the model's folder with --model");
  if (!given->prompts) return KARAT_FAIL(error, "give at least one prompt");
  if (given->tokens < 0) return KARAT_FAIL(error, "--tokens cannot be negative");
  if (given->threads < 0 || given->threads > MAX_THREADS)
    return KARAT_FAIL(error, "--threads must be from 0 to %d", MAX_THREADS);
  return karat_can_write("--logits", given->logits, "\"contents\":\"logits\"", error);
}

static void clear_sequence(void *element) {
  gpt2_sequence *sequence = element;
  g_array_unref(sequence->tokens);
  g_checksum_free(sequence->digest);
  if (sequence->logits) g_array_unref(sequence->logits);
}

static bool add_prompt(GArray *sequences, const char *prompt, const options *given,
                       const gpt2_tokenizer *tokenizer, int64_t context, GError **error) {
  GArray *tokens = gpt2_encode(tokenizer, prompt, error);
  if (!tokens) return false;
  // The model needs a token to go on from, and this one comes before every text that it learned.
  const int32_t start = gpt2_end_of_text(tokenizer);
  if (tokens->len == 0 && given->tokens > 0) g_array_append_val(tokens, start);
  const gpt2_sequence sequence = {
      .tokens = tokens,
      .prompt_length = tokens->len,
      .digest = g_checksum_new(G_CHECKSUM_SHA256),
      .logits = given->logits ? g_array_new(false, false, sizeof(float)) : NULL};
  g_array_append_val(sequences, sequence);
  // The last new token needs no position.
  if (given->tokens == 0 || (int64_t)tokens->len + given->tokens - 1 <= context) return true;
  return KARAT_FAIL(error, "its %u tokens and %d new ones do not fit the context of %" PRId64,
                    tokens->len, given->tokens, context);
}

static bool continue_prompts(const options *given, GError **error) {
  g_auto(gpt2_checkpoint) checkpoint = {0};
  if (!gpt2_checkpoint_open(&checkpoint, given->model, error)) return false;
  const gpt2_config *config = &checkpoint.config;
  g_autoptr(gpt2_tokenizer) tokenizer =
      gpt2_tokenizer_open(given->model, config->vocabulary, error);
  if (!tokenizer) return false;

  g_autoptr(GArray) sequences = g_array_new(false, false, sizeof(gpt2_sequence));
  g_array_set_clear_func(sequences, clear_sequence);
  for (int i = 0; given->prompts[i]; i++) {
    if (add_prompt(sequences, given->prompts[i], given, tokenizer, config->context, error))
      continue;
    g_prefix_error(error, "prompt %d: ", i + 1);
    return false;
  }

  gpt2_generation run = {.port = given->port ? given->port : "reference",
                         .new_tokens = given->tokens,
                         .threads = given->threads,
                         .use_cache = !given->no_cache,
                         .end_of_text = gpt2_end_of_text(tokenizer),
                         .sequences = sequences};
  if (run.new_tokens > 0 && !gpt2_generate(&run, &checkpoint, error)) return false;

  g_autoptr(GString) report = (given->json ? gpt2_json_report : gpt2_text_report)(&run, tokenizer);
  if (fputs(report->str, stdout) == EOF || fflush(stdout) != 0)
    return KARAT_FAIL(error, "cannot print the results: %s", g_strerror(errno));
  if (!given->logits) return true;
  g_autoptr(GString) file = gpt2_logits_file(&run, config->vocabulary);
  return karat_write_file(given->logits, file, error);
}

int main(int argc, char **argv) {
  (void)setlocale(LC_CTYPE, "");
  g_autoptr(GError) error = NULL;
  g_auto(options) given = {.tokens = 20};
  if (karat_enter_users_folder(&error) && parse_options(&given, argc, argv, &error) &&
      continue_prompts(&given, &error))
    return 0;
  g_autofree char *message = karat_printable(error->message);
  (void)fprintf(stderr, "gpt2: %s\n", message);
  return 2;
}
