#include "conformance/driver/pieces.h"

#include <string.h>

#include "conformance/suite/conventions.h"

typedef struct digests {
  uint64_t of[KARAT_MAX_TENSORS];
} digests;

struct karat_pieces {
  const karat_huge_layout *layout;
  const karat_request *whole;
  int64_t count;
  GArray *expected;  // The digests of the pieces prepared so far.
  // The first error of any of them.
  karat_status status;
  int64_t error_index;
  bool has_elements;
};

karat_pieces *karat_pieces_new(const karat_huge_layout *layout, const karat_request *whole) {
  karat_pieces *pieces = g_new(karat_pieces, 1);
  *pieces = (karat_pieces){.layout = layout,
                           .whole = whole,
                           .count = karat_piece_count(layout, &whole->call),
                           .expected = g_array_new(false, false, sizeof(digests))};
  return pieces;
}

void karat_pieces_free(karat_pieces *pieces) {
  g_array_unref(pieces->expected);
  g_free(pieces);
}

static bool repeats_the_first(const karat_pieces *pieces, int64_t number) {
  const karat_huge_layout *layout = pieces->layout;
  return (layout->inputs[0].step || layout->inputs[1].step) && !layout->rise &&
         number < pieces->count - 1;
}

static int held_count(const karat_pieces *pieces) {
  int count = 0;
  while (count < KARAT_MAX_TENSORS && pieces->whole->held[count]) count++;
  return count;
}

static karat_window_request window_of(const karat_pieces *pieces, int output, int64_t number) {
  karat_window_request window = karat_piece_window(
      &pieces->whole->call.outputs[output], pieces->layout->outputs[output], number, pieces->count);
  window.output = output;
  return window;
}

static karat_status expect(const karat_pieces *pieces, int64_t number, karat_call *piece) {
  const karat_status status = karat_piece_build(pieces->layout, pieces->whole, number, piece)
                                  ? karat_expect(piece, true)
                                  : KARAT_FAILED;
  if (status == KARAT_FAILED) g_error("out of memory");
  return status;
}

bool karat_pieces_prepare(karat_pieces *pieces) {
  const int64_t number = pieces->expected->len;
  if (number == pieces->count || pieces->status != KARAT_OK) return false;
  digests expected = {0};
  if (number > 0 && repeats_the_first(pieces, number)) {
    expected = g_array_index(pieces->expected, digests, 0);
  } else {
    karat_call piece;
    pieces->status = expect(pieces, number, &piece);
    pieces->error_index = number * pieces->layout->inputs[0].step + piece.error_index;
    for (int i = 0; i < held_count(pieces) && pieces->status == KARAT_OK; i++) {
      karat_window_request window = window_of(pieces, i, number);
      g_assert(window.runs * window.length == karat_element_count(&piece.outputs[i]));
      window.first = 0;
      window.pitch = window.length;
      expected.of[i] = karat_window_digest(&piece.outputs[i], &window);
    }
    karat_call_release(&piece);
  }
  g_array_append_val(pieces->expected, expected);
  return true;
}

karat_verdict karat_pieces_judge_result(karat_pieces *pieces, const karat_result *result,
                                        karat_allowances allowances) {
  karat_call call = pieces->whole->call;
  // A case that has outputs is valid, and its pieces can wait until they are compared.
  const bool answered = result->status != KARAT_UNSUPPORTED && result->status != KARAT_FAILED;
  while (answered && held_count(pieces) == 0 && karat_pieces_prepare(pieces)) continue;
  call.error_index = pieces->error_index;
  if (result->status != KARAT_OK || pieces->status != KARAT_OK ||
      !karat_shapes_agree(&call, result))
    return karat_judge(&call, pieces->status, result, allowances);

  if (result->view >= 0) {
    karat_verdict verdict = karat_verdict_new(KARAT_GRADE_EXACT);
    karat_verdict_add(&verdict, KARAT_GRADE_FAIL, karat_ops[call.op].may_view ? "SLICE-9" : "GEN-6",
                      "got a view at byte %" PRId64 ", and no view can hold this result",
                      result->view);
    return verdict;
  }
  pieces->has_elements = true;
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) {
    const bool is_sent =
        !pieces->whole->held[i] && (i < result->output_count || pieces->layout->finish);
    call.outputs[i].data = g_malloc0((is_sent ? karat_byte_count(&call.outputs[i]) : 0) + 1);
  }
  if (pieces->layout->finish) pieces->layout->finish(&call);
  // With the held outputs made empty, the rest is an ordinary result.
  karat_result rest = *result;
  for (int i = 0; i < held_count(pieces); i++) {
    call.outputs[i].shape = KARAT_LIST(0);
    rest.outputs[i] = call.outputs[i];
  }
  const karat_verdict verdict = karat_judge(&call, KARAT_OK, &rest, allowances);
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) g_free(call.outputs[i].data);
  return verdict;
}

// `elements` is NULL, or has the shape that the window must have, and gets data to be freed.
static karat_transfer ask(karat_connection *worker, karat_window_request window, uint64_t *digest,
                          karat_tensor *elements) {
  const size_t size = elements ? karat_byte_count(elements) : 0;
  window.with_elements = elements != NULL;
  karat_put_window_request(&worker->frame, &window);
  karat_connection_send(worker, worker->timeout);
  const karat_transfer transfer = karat_connection_receive(worker, KARAT_FRAME_WINDOW, size);
  if (transfer != KARAT_TRANSFERRED) return transfer;
  karat_tensor got;
  if (!karat_get_window(&worker->frame, digest, &got) ||
      (elements && (!got.data || karat_byte_count(&got) != size)))
    return KARAT_GARBLED;
  if (elements) elements->data = g_memdup2(got.data, size);
  return KARAT_TRANSFERRED;
}

static karat_transfer judge_piece(const karat_pieces *pieces, int64_t number,
                                  karat_connection *worker, karat_allowances allowances,
                                  karat_verdict *verdict) {
  karat_call piece;
  expect(pieces, number, &piece);
  karat_result result = {.view = KARAT_VIEW_UNSTATED, .output_count = held_count(pieces)};
  karat_transfer transfer = KARAT_TRANSFERRED;
  for (int i = 0; i < result.output_count && transfer == KARAT_TRANSFERRED; i++) {
    result.outputs[i] =
        (karat_tensor){.dtype = piece.outputs[i].dtype, .shape = piece.outputs[i].shape};
    transfer = ask(worker, window_of(pieces, i, number), &(uint64_t){0}, &result.outputs[i]);
  }
  if (transfer == KARAT_TRANSFERRED) {
    const karat_cut cut = pieces->layout->outputs[0];
    allowances.axis = cut.axis;
    allowances.start = number * cut.step;
    g_auto(karat_verdict) found = karat_judge(&piece, KARAT_OK, &result, allowances);
    verdict->unjudged += found.unjudged;
    if (found.grade > MAX(verdict->grade, KARAT_GRADE_EXACT)) {
      memcpy(verdict->more_rules, found.more_rules, sizeof found.more_rules);
      g_string_truncate(verdict->detail, 0);
      karat_verdict_add(
          verdict, found.grade, found.rule,
          "in the piece from %" PRId64 " to %" PRId64 " on axis %d, the first such:\n%s",
          allowances.start, allowances.start + piece.outputs[0].shape.at[cut.axis] - 1, cut.axis,
          g_strchomp(found.detail->str));
    }
  }
  for (int i = 0; i < result.output_count; i++) g_free(result.outputs[i].data);
  karat_call_release(&piece);
  return transfer;
}

karat_transfer karat_pieces_judge_held(karat_pieces *pieces, karat_connection *worker,
                                       karat_allowances allowances, karat_verdict *verdict) {
  digests passed = {0};  // Of the last piece that repeats the first, and is bounded.
  bool has_passed = false;
  karat_transfer transfer = KARAT_TRANSFERRED;
  for (int64_t number = 0; pieces->has_elements && number < pieces->count &&
                           transfer == KARAT_TRANSFERRED && verdict->grade < KARAT_GRADE_FAIL;
       number++) {
    karat_pieces_prepare(pieces);
    g_assert(pieces->status == KARAT_OK);
    digests got = {0};
    for (int i = 0; i < held_count(pieces) && transfer == KARAT_TRANSFERRED; i++)
      transfer = ask(worker, window_of(pieces, i, number), &got.of[i], NULL);
    if (transfer != KARAT_TRANSFERRED ||
        memcmp(&got, &g_array_index(pieces->expected, digests, number), sizeof got) == 0 ||
        (has_passed && repeats_the_first(pieces, number) && memcmp(&got, &passed, sizeof got) == 0))
      continue;
    transfer = judge_piece(pieces, number, worker, allowances, verdict);
    passed = got;
    has_passed = true;
  }
  return transfer;
}
