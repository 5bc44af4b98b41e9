// The steps of both norms.
#ifndef KARAT_CONFORMANCE_PLANTED_BLIND_ROUND11_MOMENTS_H_
#define KARAT_CONFORMANCE_PLANTED_BLIND_ROUND11_MOMENTS_H_

#include "conformance/planted/blind/round11/shared.h"

static inline float mean_of(one_row row, int64_t first, int64_t end) {
  double sum = 0;
  for (int64_t i = first; i < end; i++) sum += element(row, i);
  return (float)(sum / (double)(end - first));
}

static inline float squares_of(one_row row, int64_t first, int64_t end, float centre) {
  double sum = 0;
  for (int64_t i = first; i < end; i++) {
    const double difference = element(row, i) - centre;
    sum += difference * difference;
  }
  return (float)sum;
}

static inline float epsilon_of(one_row row) { return (float)row.call->params.norm.epsilon; }

static inline float scale_of(one_row row, float squares) {
  return 1 / sqrtf(squares / (float)row.width + epsilon_of(row));
}

static inline float weight_at(one_row row, int64_t i) {
  return karat_has_input(row.call, 1) ? karat_load(&row.call->inputs[1], i) : 1;
}

static inline float bias_at(one_row row, int64_t i) {
  const bool biased = row.call->op == KARAT_LAYER_NORM && karat_has_input(row.call, 2);
  return biased ? karat_load(&row.call->inputs[2], i) : -0.0f;
}

static inline void normalise(one_row row, float mean, float scale) {
  for (int64_t i = 0; i < row.width; i++)
    put(row, i, fmaf((element(row, i) - mean) * scale, weight_at(row, i), bias_at(row, i)));
}

#endif  // KARAT_CONFORMANCE_PLANTED_BLIND_ROUND11_MOMENTS_H_
