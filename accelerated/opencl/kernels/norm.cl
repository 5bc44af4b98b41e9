// rms_norm and layer_norm. The first is the second with a mean of 0.

// NORM-2's scale, and then NORM-3 or NORM-6.
void put_normalized(const karat_row_arguments *r, const team *t, term_rule centred, float squares,
                    tensor weight, tensor bias, tensor output) {
  if (t->member * KARAT_LANES >= t->width) return;
  const float scale =
      exact_divide(1, any_exact_sqrt(exact_divide(squares, (float)r->width) + r->epsilon));
  for (long i = t->member * KARAT_LANES; i < t->width; i += t->size * KARAT_LANES) {
    const int lanes = lanes_within(t->width - i);
    const float8 y = terms_again(t, centred, i) * scale;
    const float8 w = weight.start ? load(weight, i, lanes) : (float8)(1);
    store(output, t->start + i, lanes, bias.start ? fma(y, w, load(bias, i, lanes)) : y * w);
  }
}

WHOLE_GROUPS __kernel void norm_rows(karat_items items, karat_row_arguments r, TENSOR(input),
                                     TENSOR(output), TENSOR(weight), TENSOR(bias)) {
  __local row_memory memory;
  const team t = team_of(&r, item_of(items), TYPED(input, r.type), &memory);
  term_rule rule = {1, 0, false};
  float sum = 0;
  // The pass for NORM-5's mean, if there is one, and then that for the squares.
  for (int pass = !r.centred; pass < 2; pass++) {
    sum = sum_of_row(&r, &t, rule, pass == 1);
    if (pass == 0) rule.shift = exact_divide(sum, (float)r.width);
  }
  put_normalized(&r, &t, rule, sum, TYPED(weight, r.type), TYPED(bias, r.type),
                 TYPED(output, r.type));
}
