#include "conformance/families/winograd/algebra.h"

#include <math.h>

#include "reference/winograd/matrices.h"

static void set(karat_matrix *m, int row, int column, double value) {
  m->entries.at[row][column] = karat_term(value, 0);
}

static karat_algorithm with_outputs(int outputs) {
  const int size = outputs + 2;
  return (karat_algorithm){.b = {.rows = size, .columns = size},
                           .g = {.rows = size, .columns = 3},
                           .a = {.rows = outputs, .columns = size}};
}

static karat_algorithm spec_algorithm(double stray) {
  karat_algorithm spec = with_outputs(4);
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < 6; j++) set(&spec.b, i, j, karat_winograd_b[i][j]);
    for (int j = 0; j < 3; j++) set(&spec.g, i, j, karat_winograd_g[i][j]);
    for (int j = 0; j < 4; j++) set(&spec.a, j, i, karat_winograd_a[j][i]);
  }
  spec.b.entries.at[0][1] = spec.b.entries.at[0][3] = spec.b.entries.at[5][2] =
      karat_term(0, stray);
  return spec;
}

// Tiles of one output, whose "transforms" only add up the nine products.
static karat_algorithm direct_algorithm(void) {
  karat_algorithm direct = with_outputs(1);
  for (int i = 0; i < 3; i++) {
    set(&direct.b, i, i, 1);
    set(&direct.g, i, i, 1);
    set(&direct.a, 0, i, 1);
  }
  return direct;
}

// Toom-Cook at the first of the usual points and at infinity, with the fractions in G as usual.
static karat_algorithm textbook_algorithm(int outputs) {
  static const double points[] = {0, 1, -1, 2, -2};
  karat_algorithm textbook = with_outputs(outputs);
  const int last = outputs + 1;
  for (int i = 0; i <= last; i++) {
    // Row i of B is the polynomial whose roots are the other finite points.
    double polynomial[KARAT_LARGEST_TILE + 1] = {1}, at_point = 1;
    for (int root = 0; root < last; root++) {
      if (root == i) continue;
      for (int power = last; power >= 0; power--) {
        polynomial[power] = (power ? polynomial[power - 1] : 0) - points[root] * polynomial[power];
      }
      if (i < last) at_point *= points[i] - points[root];
    }
    for (int j = 0; j <= last; j++) set(&textbook.b, i, j, polynomial[j]);
    if (i == last) break;

    for (int j = 0; j < 3; j++) set(&textbook.g, i, j, pow(points[i], j) / at_point);
    for (int j = 0; j < outputs; j++) set(&textbook.a, j, i, pow(points[i], j));
  }
  set(&textbook.g, last, 2, 1);
  set(&textbook.a, outputs - 1, last, 1);
  return textbook;
}

karat_algorithm karat_algorithm_of(int index, double stray) {
  if (index == KARAT_SPEC_ALGORITHM) return spec_algorithm(stray);
  return index == KARAT_DIRECT_ALGORITHM ? direct_algorithm() : textbook_algorithm(2 * (index - 1));
}

// (M x)', so that twice gives M x M'.
static void half_transform(const karat_matrix *m, const karat_grid *x, int width, double floor,
                           karat_grid *result) {
  for (int row = 0; row < m->rows; row++) {
    for (int column = 0; column < width; column++) {
      karat_sum sum = karat_term(0, floor);
      for (int i = 0; i < m->columns; i++) {
        if (m->entries.at[row][i].magnitude == 0) continue;
        karat_sum term = x->at[i][column];
        if (m->entries.at[row][i].value == 0) term.value = 0;
        karat_add_product(&sum, m->entries.at[row][i], term);
      }
      result->at[column][row] = sum;
    }
  }
}

karat_grid karat_transform(const karat_matrix *m, const karat_grid *x, double floor) {
  karat_grid half, whole;
  half_transform(m, x, m->columns, floor, &half);
  half_transform(m, &half, m->rows, floor, &whole);
  return whole;
}

double karat_peak(const karat_grid *grid, int size) {
  double peak = 0;
  for (int i = 0; i < size * size; i++) {
    const double magnitude = grid->at[i / size][i % size].magnitude;
    if (!isfinite(magnitude)) return INFINITY;
    if (magnitude > peak) peak = magnitude;
  }
  return peak;
}
