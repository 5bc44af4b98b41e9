// softmax, in three passes over a row: for its largest score, for the sum, and for the outputs.

float largest_of_member(const team *t, float scale) {
  float8 largest = -INFINITY;
  for (long i = t->member * KARAT_LANES; i < t->width; i += t->size * KARAT_LANES) {
    const int lanes = lanes_within(t->width - i);
    const float8 z = load(t->input, t->start + i, lanes) * scale;
    largest = LANE_NUMBERS < lanes ? larger(largest, z) : largest;
  }
  return largest_lane(largest);
}

float largest_of_team(const team *t, const __local float *of_members) {
  float largest = -INFINITY;
  for (int i = 0; i < t->size; i++) largest = of_members[i] > largest ? of_members[i] : largest;
  return largest;
}

// SOFT-3 and SOFT-4.
void put_distribution(const team *t, term_rule exponentials, float sum, bool logarithm,
                      tensor output) {
  if (t->member * KARAT_LANES >= t->width) return;
  const term_rule differences = {exponentials.scale, exponentials.shift, false};
  const float of_sum = logarithm ? log_of_sum(sum) : exact_divide(1, sum);
  for (long i = t->member * KARAT_LANES; i < t->width; i += t->size * KARAT_LANES) {
    store(output, t->start + i, lanes_within(t->width - i),
          logarithm ? terms_at(t, differences, i) - of_sum
                    : terms_again(t, exponentials, i) * of_sum);
  }
}

WHOLE_GROUPS __kernel void softmax_rows(karat_items items, karat_row_arguments r, TENSOR(input),
                                        TENSOR(output)) {
  __local row_memory memory;
  __local float largest[KARAT_GROUP_SIZE];
  const team t = team_of(&r, item_of(items), TYPED(input, r.type), &memory);
  largest[get_local_id(0)] = largest_of_member(&t, r.scale);
  barrier(CLK_LOCAL_MEM_FENCE);
  const term_rule rule = {r.scale, largest_of_team(&t, largest + get_local_id(0) - t.member), true};
  const float sum = sum_of_row(&r, &t, rule, false);
  put_distribution(&t, rule, sum, r.logarithm, TYPED(output, r.type));
}
