// Sums along rows. A team of 4 to 64 work items computes a stretch of a row's terms into local
// memory, and four of them add those in NORM-2's order. A work item reads and writes only vectors
// of its own in global memory, so the output may lie on the input (GEN-11).

typedef struct {
  float8 staged[KARAT_GROUP_SIZE * KARAT_STAGED_VECTORS];
  float8 parts[KARAT_GROUP_SIZE];
} row_memory;

typedef struct {
  tensor input;
  long start, width;  // Of its row. A team past the last row has the width 0.
  int member, size;
  __local float8 *staged, *parts;
} team;

team team_of(const karat_row_arguments *r, long item, tensor input, __local row_memory *memory) {
  const long row = item >> r->team_bits;
  const int size = 1 << r->team_bits, member = item & (size - 1);
  const int leader = item % KARAT_GROUP_SIZE - member;
  const team made = {input,
                     row * r->width,
                     row < r->rows ? r->width : 0,
                     member,
                     size,
                     memory->staged + leader * KARAT_STAGED_VECTORS,
                     memory->parts + leader};
  return made;
}

// The elements that a team has in local memory at a time.
long stretch_of(int size) { return size * KARAT_STAGED_VECTORS * KARAT_LANES; }

// An element x becomes x * scale - shift, or the exponential of that.
typedef struct {
  float scale, shift;
  int exponential;
} term_rule;

// Lanes past the end of the row are +0, which changes no part.
float8 terms_at(const team *t, term_rule rule, long place) {
  const int lanes = lanes_within(t->width - place);
  const float8 x = load(t->input, t->start + place, lanes) * rule.scale - rule.shift;
  return LANE_NUMBERS < lanes ? (rule.exponential ? exp_of(x) : x) : (float8)(0);
}

// The same after sum_of_row() with that rule, which leaves a row of one stretch in local memory.
float8 terms_again(const team *t, term_rule rule, long place) {
  if (t->width <= stretch_of(t->size)) return t->staged[place / KARAT_LANES];
  return terms_at(t, rule, place);
}

void stage(const team *t, term_rule rule, long first) {
  const long end = min(t->width - first, stretch_of(t->size));
  for (int i = t->member; i * KARAT_LANES < end; i += t->size)
    t->staged[i] = terms_at(t, rule, first + i * KARAT_LANES);
}

void add_staged(const team *t, long first, bool squares) {
  if (t->member >= KARAT_SUMMING_ITEMS) return;
  const long end = min(t->width - first, stretch_of(t->size));
  float8 parts = first == 0 ? (float8)(0) : t->parts[t->member];
  for (int i = t->member; i * KARAT_LANES < end; i += KARAT_SUMMING_ITEMS)
    parts = squares ? fma(t->staged[i], t->staged[i], parts) : parts + t->staged[i];
  t->parts[t->member] = parts;
}

// All of the work group must call this. The caller may go on to read only `staged`, or to sum
// again.
float sum_of_row(const karat_row_arguments *r, const team *t, term_rule rule, bool squares) {
  long first = 0;
  do {
    stage(t, rule, first);
    barrier(CLK_LOCAL_MEM_FENCE);
    add_staged(t, first, squares);
    barrier(CLK_LOCAL_MEM_FENCE);
    first += stretch_of(1 << r->team_bits);
  } while (first < r->width);
  const float8 eight = (t->parts[0] + t->parts[2]) + (t->parts[1] + t->parts[3]);
  const float4 four = eight.lo + eight.hi;
  return (four.x + four.z) + (four.y + four.w);
}
