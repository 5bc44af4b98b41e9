// The page table of a case.
#include "conformance/families/attention/recipe.h"
#include "reference/plan.h"

typedef struct dealer {
  const karat_attention *call;
  karat_rng *rng;
  int32_t *table, *order;
  int64_t width, pages;
  int64_t dealt;
} dealer;

static int64_t used_by(const dealer *work, int64_t sequence) {
  return karat_divide_up(karat_sequence_of(work->call, sequence).keys, work->call->page_size);
}

static int64_t filled_by(const dealer *work, int64_t sequence) {
  return karat_sequence_of(work->call, sequence).keys / work->call->page_size;
}

static int32_t *row_of(const dealer *work, int64_t sequence) {
  return work->table + sequence * work->width;
}

// The list starts again if a user's pool is too small.
static int32_t deal(dealer *work) { return work->order[work->dealt++ % work->pages]; }

// The pages in the order in which they are dealt, from page `first` on.
static void order_pages(dealer *work, karat_pages kind, int64_t first) {
  const int64_t count = work->pages;
  const bool shuffled =
      kind != KARAT_ORDERED && (kind < KARAT_REVERSED || kind > KARAT_INTERLEAVED);
  for (int64_t i = 0; i < count; i++) {
    const int64_t other = shuffled ? karat_rng_below(work->rng, i + 1) : i;
    work->order[i] = work->order[other];
    work->order[other] = (int32_t)(first + (kind == KARAT_REVERSED ? count - 1 - i : i));
  }
  // A few pages have changed places, with a neighbour or with any other.
  for (int64_t i = 0; kind == KARAT_RUNS && count > 0 && i <= count / 12; i++) {
    const int64_t one = karat_rng_below(work->rng, count), any = karat_rng_below(work->rng, count),
                  other = KARAT_DRAW(work->rng, any, (one + 1) % count);
    const int32_t kept = work->order[one];
    work->order[one] = work->order[other], work->order[other] = kept;
  }
}

// If they share, each sequence begins with one of two prompts, or with neither. The last begins as
// the first does.
static void deal_by_sequence(dealer *work, bool shared) {
  struct {
    int64_t pages, owner;
  } prompts[3] = {0};
  for (int64_t i = 0; i < work->call->sequences; i++) {
    const int64_t whole = filled_by(work, i), any = KARAT_DRAW(work->rng, 0, 0, 0, 1, 1, 2),
                  which = i == 0 || i == work->call->sequences - 1 ? 0 : any,
                  common = shared ? MIN(prompts[which].pages, whole) : 0;
    for (int64_t j = 0; j < used_by(work, i); j++)
      row_of(work, i)[j] = j < common ? row_of(work, prompts[which].owner)[j] : deal(work);
    if (which < 2 && whole * 2 / 3 > prompts[which].pages)
      prompts[which].pages = whole * 2 / 3, prompts[which].owner = i;
  }
}

// Each prompt lies in one run, and then the sequences take a page each in turn, as they decode.
static void deal_in_turn(dealer *work) {
  for (int64_t i = 0; i < work->call->sequences; i++) {
    for (int64_t j = 0; j < used_by(work, i) / 2; j++) row_of(work, i)[j] = deal(work);
  }
  for (int64_t j = 0; j < work->width; j++) {
    for (int64_t i = 0; i < work->call->sequences; i++) {
      if (j >= used_by(work, i) / 2 && j < used_by(work, i)) row_of(work, i)[j] = deal(work);
    }
  }
}

static void copy_entries(dealer *work, int64_t to, int64_t from, int64_t first, int64_t end) {
  for (int64_t j = first; j < MIN(end, MIN(filled_by(work, to), filled_by(work, from))); j++)
    row_of(work, to)[j] = row_of(work, from)[j];
}

// Gives a sequence some of the pages of those before it, or of its own.
static void share(dealer *work, karat_pages kind, int64_t number, int64_t longest) {
  const int64_t used = used_by(work, number), prompt = filled_by(work, longest) * 2 / 3;
  if (kind == KARAT_ONE_PROMPT) copy_entries(work, number, longest, 0, prompt);
  if (kind == KARAT_LOOPING && used > 2) {
    for (int64_t j = 1; j < used - 1; j++) {
      const int64_t any = karat_rng_below(work->rng, j);
      row_of(work, number)[j] = row_of(work, number)[KARAT_DRAW(work->rng, j, j, j, j - 1, any)];
    }
  }
  if (number == 0) return;
  // It goes on from the one before, even inside a page.
  if (kind == KARAT_FORKED)
    memcpy(row_of(work, number), row_of(work, number - 1),
           (size_t)used_by(work, number - 1) * sizeof *work->table);
  if (kind == KARAT_BRANCHING) {
    const int64_t parent = karat_rng_below(work->rng, number);
    copy_entries(work, number, parent, 0, karat_draw_between(work->rng, used / 3, used));
  }
  if (kind == KARAT_BEAMS && number % 4)
    copy_entries(work, number, number - 1, 0, used - karat_rng_below(work->rng, 3));
  if (kind == KARAT_REJOINED && used > 0) {
    const int64_t own = karat_rng_below(work->rng, used);
    copy_entries(work, number, 0, 0, own);
    copy_entries(work, number, 0, own + 1, used);
  }
}

// The page that is dealt last is the likeliest to be free.
static int32_t unused_entry(const dealer *work, karat_poison poison) {
  if (poison == KARAT_NO_PAGE_IN_TABLE) return -1;
  if (poison == KARAT_NULL_PAGE) return 0;
  if (poison != KARAT_STALE_TABLE) return work->order[MAX(work->pages - 1, 0)];
  const int64_t any = karat_rng_below(work->rng, MAX(work->pages, 1));
  return (int32_t)KARAT_DRAW(work->rng, any, any, any, work->pages, INT32_MAX);
}

void karat_write_table(const karat_attention *call, const karat_recipe *recipe, karat_rng *rng) {
  const int64_t pool = call->k->shape.at[0], first = recipe->poison == KARAT_NULL_PAGE && pool > 1;
  int32_t *order = g_new0(int32_t, pool + 1);
  dealer work = {call,
                 rng,
                 call->page_table->data,
                 order,
                 call->page_table->shape.at[1],
                 .pages = pool - first};
  order_pages(&work, recipe->pages, first);
  int64_t longest = 0;
  for (int64_t i = 0; i < call->sequences; i++) {
    if (used_by(&work, i) > used_by(&work, longest)) longest = i;
    for (int64_t j = used_by(&work, i); j < work.width; j++)
      row_of(&work, i)[j] = unused_entry(&work, recipe->poison);
  }
  if (recipe->pages == KARAT_INTERLEAVED) {
    deal_in_turn(&work);
  } else {
    deal_by_sequence(&work, recipe->pages == KARAT_SHARED);
  }
  for (int64_t i = 0; i < call->sequences; i++) share(&work, recipe->pages, i, longest);
  g_free(order);
}
