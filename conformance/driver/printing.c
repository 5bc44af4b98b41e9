#include "conformance/driver/printing.h"

#include "conformance/wire/messages.h"

#define BYTES_KEPT 4096
#define GAP "\n...\n"

static void free_text(void *text) { g_string_free(text, true); }

void karat_printing_clear(karat_printing *printing) {
  g_queue_clear_full(&printing->texts, free_text);
  *printing = (karat_printing){0};
}

static void start_text(karat_printing *printing) {
  g_queue_push_tail(&printing->texts, g_string_new(NULL));
}

static void cut_middle(GString *text) {
  if (text->len <= BYTES_KEPT) return;
  g_string_erase(text, BYTES_KEPT / 2, (gssize)(text->len - BYTES_KEPT + sizeof GAP - 1));
  g_string_insert(text, BYTES_KEPT / 2, GAP);
}

void karat_printing_add(karat_printing *printing, const char *bytes, size_t size) {
  if (g_queue_is_empty(&printing->texts)) start_text(printing);
  for (size_t i = 0; i < size; i++) {
    printing->matched =
        bytes[i] == KARAT_MARK[printing->matched] ? printing->matched + 1 : !bytes[i];
    GString *text = g_queue_peek_tail(&printing->texts);
    // What comes too late for its case, as it can over ssh, must not pass for another's.
    if (!printing->matched && !printing->owed) g_string_append_c(text, bytes[i]);
    if (text->len / 2 > BYTES_KEPT) cut_middle(text);
    if (printing->matched < KARAT_FRAME_HEADER_SIZE) continue;
    printing->matched = 0;
    if (printing->owed > 0) {
      printing->owed--;
    } else if (printing->texts.length <= KARAT_MOST_AHEAD) {
      start_text(printing);
    }
  }
}

char *karat_printing_take(karat_printing *printing) {
  GString *text = g_queue_peek_head(&printing->texts);
  if (text) cut_middle(text);
  char *taken = text && text->len > 0 ? g_strdup(text->str) : NULL;
  if (text) g_string_truncate(text, 0);
  return taken;
}

void karat_printing_advance(karat_printing *printing) {
  if (printing->texts.length > 1) {
    free_text(g_queue_pop_head(&printing->texts));
  } else {
    g_free(karat_printing_take(printing));
    printing->owed++;
  }
}
