// The activations, a vector to a work item.

__constant float tail_terms[] = TAIL_TERMS, cubic_terms[] = CUBIC_TERMS;

// ACT-2.
float8 gelu(float8 x) {
  const float8 a = fabs(x);
  const float8 tail = a > 6.0f ? (float8)(0) : exp2_of(fma(POLY8(tail_terms, a), a, (float8)(-1)));
  return x * (x < 0.0f ? tail : 1.0f - tail);
}

// ACT-3.
float8 times_sigmoid(float8 x, float8 t) {
  const float8 e = exp2_of(-fabs(t));
  return exact_quotients(x < 0.0f ? x * e : x, 1.0f + e);
}

__kernel void activate(karat_items items, karat_activation_arguments a, TENSOR(input), TENSOR(up),
                       TENSOR(output)) {
  if (item_of(items) >= items.end) return;
  const long place = item_of(items) * KARAT_LANES;
  const int lanes = lanes_within(a.count - place);
  const float8 x = load(TYPED(input, a.type), place, lanes);
  const float8 slope = a.function == KARAT_SILU ? (float8)(log2e[0]) : POLY8(cubic_terms, x * x);
  float8 y = a.function == KARAT_GELU ? gelu(x) : times_sigmoid(x, x * slope);
  if (up_buffer) y *= load(TYPED(up, a.type), place, lanes);  // ACT-4.
  store(TYPED(output, a.type), place, lanes, y);
}
