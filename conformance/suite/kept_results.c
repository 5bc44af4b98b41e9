#include "conformance/suite/kept_results.h"

#include <string.h>

#define MOST_BYTES (1 << 30)
// A result that the reference makes faster than this is not worth its memory.
#define LEAST_MICROSECONDS 10
#define MOST_BYTES_A_MICROSECOND 400

static GMutex lock;
static GHashTable *kept;  // For each id, its outputs one after another. None is ever removed.
static size_t kept_bytes;

void karat_keep_results(void) {
  if (!kept) kept = g_hash_table_new(g_str_hash, g_str_equal);
}

void karat_offer_result(const char *id, const karat_call *computed, int64_t microseconds) {
  if (!kept) return;
  const int count = karat_ops[computed->op].output_count;
  size_t bytes = 0;
  for (int i = 0; i < count; i++) bytes += karat_byte_count(&computed->outputs[i]);
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
  if (microseconds < LEAST_MICROSECONDS + (int64_t)bytes / MOST_BYTES_A_MICROSECOND ||
      kept_bytes + bytes > MOST_BYTES || g_hash_table_contains(kept, id))
    return;
  char *end = g_malloc(bytes + 1);
  g_hash_table_insert(kept, g_strdup(id), end);
  kept_bytes += bytes;
  for (int i = 0; i < count; end += karat_byte_count(&computed->outputs[i++]))
    memcpy(end, computed->outputs[i].data, karat_byte_count(&computed->outputs[i]));
}

bool karat_recall_result(const char *id, karat_call *call, karat_status *status) {
  if (!kept) return false;
  g_mutex_lock(&lock);
  const char *next = g_hash_table_lookup(kept, id);
  g_mutex_unlock(&lock);
  if (!next) return false;
  *status = karat_plan(call);
  for (int i = 0; i < karat_ops[call->op].output_count; i++) {
    const size_t bytes = karat_byte_count(&call->outputs[i]);
    call->outputs[i].data = memcpy(g_malloc(bytes + 1), next, bytes);
    next += bytes;
  }
  return true;
}
