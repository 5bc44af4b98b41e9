#include "examples/gpt2/tokenizer.h"

#include <inttypes.h>
#include <string.h>

#include "conformance/base/files.h"
#include "examples/gpt2/checkpoint.h"

#define END_OF_TEXT "<|endoftext|>"

// Unicode's White_Space. PCRE's \s also has U+180E.
#define SPACE "\\t-\\r\\x{85}\\p{Z}"
// No token crosses the edge of one of these words.
#define WORD                                                                        \
  "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^" SPACE "\\p{L}\\p{N}]+|[" SPACE \
  "]+"                                                                              \
  "(?![^" SPACE "])|[" SPACE "]+"

enum { BYTES = 256, NO_MERGE = INT32_MAX };

// Two neighbouring tokens that become one. The lowest rank goes first.
typedef struct merge {
  gint64 pair;  // The key in the table.
  int32_t rank, token;
} merge;

struct gpt2_tokenizer {
  json_t *vocabulary;
  int64_t size;
  const char **spellings;  // By token. NULL for a row of the model that no text has.
  GHashTable *merges;
  GRegex *word;
  int32_t token_of_byte[BYTES], end_of_text;
  int byte_of_letter[2 * BYTES];  // -1 for a letter that stands for none.
};

static gint64 pair_of(const gpt2_tokenizer *tokenizer, int32_t left, int32_t right) {
  return left * tokenizer->size + right;
}

static bool find_token(const gpt2_tokenizer *tokenizer, const char *spelling, int32_t *token,
                       GError **error) {
  const json_t *id = json_object_get(tokenizer->vocabulary, spelling);
  *token = (int32_t)json_integer_value(id);
  return id || KARAT_FAIL(error, "the vocabulary has no token `%s`", spelling);
}

// The files spell each byte as a visible letter: as itself if it is one in Latin-1, and otherwise
// as the next free one from U+0100 on.
static bool read_alphabet(gpt2_tokenizer *tokenizer, GError **error) {
  memset(tokenizer->byte_of_letter, -1, sizeof tokenizer->byte_of_letter);
  gunichar next_free = BYTES;
  for (int byte = 0; byte < BYTES; byte++) {
    const bool visible = (byte > ' ' && byte < 0x7f) || (byte > 0xa0 && byte != 0xad);
    const gunichar letter = visible ? (gunichar)byte : next_free++;
    char spelling[8] = "";
    g_unichar_to_utf8(letter, spelling);
    tokenizer->byte_of_letter[letter] = byte;
    if (!find_token(tokenizer, spelling, &tokenizer->token_of_byte[byte], error)) return false;
  }
  return true;
}

static bool read_vocabulary(gpt2_tokenizer *tokenizer, GError **error) {
  const char *spelling;
  json_t *id;
  json_object_foreach(tokenizer->vocabulary, spelling, id) {
    const json_int_t token = json_integer_value(id);
    if (!json_is_integer(id) || token < 0 || token >= tokenizer->size ||
        tokenizer->spellings[token])
      return KARAT_FAIL(error, "`%s` needs an id of its own below %" PRId64, spelling,
                        tokenizer->size);
    tokenizer->spellings[token] = spelling;
  }
  return read_alphabet(tokenizer, error) &&
         find_token(tokenizer, END_OF_TEXT, &tokenizer->end_of_text, error);
}

static bool add_merge(gpt2_tokenizer *tokenizer, const char *line, int32_t rank, GError **error) {
  g_auto(GStrv) halves = g_strsplit(line, " ", 3);
  if (g_strv_length(halves) != 2) return KARAT_FAIL(error, "a merge must be two tokens");
  g_autofree char *whole = g_strconcat(halves[0], halves[1], NULL);
  int32_t left, right, token;
  if (!find_token(tokenizer, halves[0], &left, error) ||
      !find_token(tokenizer, halves[1], &right, error) ||
      !find_token(tokenizer, whole, &token, error))
    return false;
  g_hash_table_add(
      tokenizer->merges,
      g_memdup2(&(merge){pair_of(tokenizer, left, right), rank, token}, sizeof(merge)));
  return true;
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not know g_autofree.
// A file that was cut at the end of a line would otherwise just give other tokens. Only a special
// token, such as <|endoftext|>, is neither a byte nor the result of a merge.
static bool check_merges(const gpt2_tokenizer *tokenizer, GError **error) {
  g_autofree bool *made = g_new0(bool, (gsize)tokenizer->size);
  GHashTableIter each;
  g_hash_table_iter_init(&each, tokenizer->merges);
  for (void *found; g_hash_table_iter_next(&each, &found, NULL);)
    made[((const merge *)found)->token] = true;
  for (int64_t token = 0; token < tokenizer->size; token++) {
    const char *spelling = tokenizer->spellings[token];
    if (!spelling || made[token] || g_utf8_strlen(spelling, -1) == 1) continue;
    if (!g_pattern_match_simple("<*>", spelling))
      return KARAT_FAIL(error, "truncated: no merge makes the token `%s`", spelling);
  }
  return true;
}
// NOLINTEND(clang-analyzer-unix.Malloc)

static bool read_merges(gpt2_tokenizer *tokenizer, const char *path, GError **error) {
  g_auto(GStrv) lines = karat_read_lines(path, 64, error);
  if (!lines) return false;
  for (int32_t i = 0; lines[i]; i++) {
    if (!lines[i][0] || (i == 0 && g_str_has_prefix(lines[i], "#version"))) continue;
    if (add_merge(tokenizer, lines[i], i, error)) continue;
    g_prefix_error(error, "%s, line %d: ", path, (int)i + 1);
    return false;
  }
  if (check_merges(tokenizer, error)) return true;
  g_prefix_error(error, "%s: ", path);
  return false;
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not know g_autofree.
gpt2_tokenizer *gpt2_tokenizer_open(const char *folder, int64_t vocabulary, GError **error) {
  g_autofree char *vocab_path = g_build_filename(folder, "vocab.json", NULL);
  g_autofree char *merges_path = g_build_filename(folder, "merges.txt", NULL);
  g_autoptr(gpt2_tokenizer) tokenizer = g_new0(gpt2_tokenizer, 1);
  tokenizer->size = vocabulary;
  tokenizer->spellings = g_new0(const char *, (gsize)vocabulary);
  tokenizer->merges = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  tokenizer->word = g_regex_new(WORD, 0, 0, NULL);
  tokenizer->vocabulary = gpt2_read_object(vocab_path, error);
  if (!tokenizer->vocabulary) return NULL;
  if (!read_vocabulary(tokenizer, error)) {
    g_prefix_error(error, "%s: ", vocab_path);
    return NULL;
  }
  return read_merges(tokenizer, merges_path, error) ? g_steal_pointer(&tokenizer) : NULL;
}
// NOLINTEND(clang-analyzer-unix.Malloc)

void gpt2_tokenizer_free(gpt2_tokenizer *tokenizer) {
  json_decref(tokenizer->vocabulary);
  g_free(tokenizer->spellings);
  g_hash_table_unref(tokenizer->merges);
  g_regex_unref(tokenizer->word);
  g_free(tokenizer);
}

int32_t gpt2_end_of_text(const gpt2_tokenizer *tokenizer) { return tokenizer->end_of_text; }

// A token of a word, and what it would become together with the next one.
typedef struct piece {
  int32_t token, rank, merged;
} piece;

static void rank_piece(const gpt2_tokenizer *tokenizer, piece *pieces, int count, int i) {
  const merge *found = NULL;
  if (i + 1 < count) {
    const gint64 pair = pair_of(tokenizer, pieces[i].token, pieces[i + 1].token);
    found = g_hash_table_lookup(tokenizer->merges, &pair);
  }
  pieces[i] = (piece){pieces[i].token, found ? found->rank : NO_MERGE, found ? found->token : 0};
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not know g_autofree.
static void encode_word(const gpt2_tokenizer *tokenizer, const char *word, int count,
                        GArray *tokens) {
  g_autofree piece *pieces = g_new(piece, (gsize)count);
  for (int i = count - 1; i >= 0; i--) {
    pieces[i].token = tokenizer->token_of_byte[(unsigned char)word[i]];
    rank_piece(tokenizer, pieces, count, i);
  }
  while (count > 1) {
    int best = 0;
    for (int i = 1; i < count; i++) best = pieces[i].rank < pieces[best].rank ? i : best;
    if (pieces[best].rank == NO_MERGE) break;
    pieces[best + 1].token = pieces[best].merged;
    memmove(pieces + best, pieces + best + 1, (size_t)(--count - best) * sizeof *pieces);
    rank_piece(tokenizer, pieces, count, best);
    if (best > 0) rank_piece(tokenizer, pieces, count, best - 1);
  }
  for (int i = 0; i < count; i++) g_array_append_val(tokens, pieces[i].token);
}
// NOLINTEND(clang-analyzer-unix.Malloc)

GArray *gpt2_encode(const gpt2_tokenizer *tokenizer, const char *text, GError **error) {
  const char *invalid;
  if (!g_utf8_validate(text, -1, &invalid)) {
    (void)KARAT_FAIL(error, "it is not UTF-8 at byte %td", invalid - text);
    return NULL;
  }
  GArray *tokens = g_array_new(false, false, sizeof(int32_t));
  g_auto(GStrv) documents = g_strsplit(text, END_OF_TEXT, -1);
  for (char **document = documents; *document; document++) {
    if (document != documents) g_array_append_val(tokens, tokenizer->end_of_text);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(tokenizer->word, *document, 0, &match);
    for (int begin, end; g_match_info_matches(match); g_match_info_next(match, NULL)) {
      g_match_info_fetch_pos(match, 0, &begin, &end);
      encode_word(tokenizer, *document + begin, end - begin, tokens);
    }
  }
  return tokens;
}

char *gpt2_decode(const gpt2_tokenizer *tokenizer, const GArray *tokens) {
  g_autoptr(GString) bytes = g_string_new(NULL);
  for (guint i = 0; i < tokens->len; i++) {
    const char *at = tokenizer->spellings[g_array_index(tokens, int32_t, i)];
    for (; at && *at; at = g_utf8_next_char(at)) {
      const gunichar letter = g_utf8_get_char(at);
      if (letter < 2 * BYTES && tokenizer->byte_of_letter[letter] >= 0) {
        g_string_append_c(bytes, (char)tokenizer->byte_of_letter[letter]);
      } else {
        g_string_append_unichar(bytes, letter);  // A special token may have any.
      }
    }
  }
  return g_utf8_make_valid(bytes->str, (gssize)bytes->len);
}
