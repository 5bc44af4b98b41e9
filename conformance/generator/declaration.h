// An operation whose cases are generated says here what its calls are like (docs/contributing.md).
// A released id means one call for good, and the lists below decide what is drawn. So once it has
// been released, a declaration does not change: further cases go in a list of the family's own.
#ifndef KARAT_CONFORMANCE_GENERATOR_DECLARATION_H_
#define KARAT_CONFORMANCE_GENERATOR_DECLARATION_H_

#include "conformance/cases/case.h"

#define KARAT_MAX_DIMS 12

typedef enum karat_size_class {
  KARAT_BATCH,    // Kernels share it out among threads.
  KARAT_VECTOR,   // They take it a vector or a tile at a time.
  KARAT_REDUCED,  // They sum along it, and may split it.
  KARAT_WINDOW    // It is small, and they unroll it.
} karat_size_class;

typedef struct karat_dim {
  const char *name;
  karat_size_class size_class;
  int64_t least, most, multiple;
} karat_dim;

// Each is words with spaces between them, the most usual first. For the first input, the second
// word should be data on which every order of summation is exact, since long sums get that too.
typedef struct karat_domain {
  const char *name;  // Of an input or a parameter. A parameter without a domain has its default.
  // Kinds of data (data.h); or values as --call takes them, or a type's letter.
  const char *values;
  // Values of a parameter that the spec refuses, and the nearest that it takes. May be NULL.
  const char *refused;
} karat_domain;

typedef struct karat_declaration {
  // A word for each form of each input, such as "input:T[rows...,width] weight:T[width]".
  //   - A type is a capital letter, or a name such as f32.
  //   - An extent is a dimension or a number, or two of those joined by one of + - * /.
  //   - One dimension may have "...". It then stands for any number of axes.
  //   - A form that ends in @NAME=VALUE is only for calls in which that parameter has that value.
  // The outputs follow from the operation's plan.
  const char *signature;
  // A word for each combination, such as "T=i8,D=i32". A bare name is short for T=NAME. A letter
  // may also stand for the value of a parameter that chooses a kernel, such as a format.
  const char *types;
  // For an operation with many combinations: each size and each kind of data meets one in so many
  // of them, which should be odd. Every pair is still met once. 0 means 1.
  int turns;
  karat_dim dims[KARAT_MAX_DIMS];
  // For each of those: NULL, or the only sizes that it has, rising and up to a 0.
  const int64_t *only_sizes[KARAT_MAX_DIMS];
  karat_domain domains[KARAT_MAX_INPUTS + KARAT_MAX_PARAMS];
  // A call's work is the product of its dimensions and of `unit`, for which 0 means 1.
  int64_t unit;
  int64_t most_work;  // In a large case that is drawn.
  // In a small case, or 0 for the usual limit. With this, even the usual sizes keep to it.
  int64_t most_small_work;
  const char *rules;  // That every sound case tests, beside those of its shape and outputs.
  // Designed data. It writes an input and returns true, if the kind is one of its own. The inputs
  // before that one have their data by then. May be NULL.
  bool (*fill)(karat_call *call, int input, const char *kind, karat_rng *rng);
  // Whether the id of a sound call leaves out its later inputs' types, and KARAT_SAME wherever it
  // is.
  bool has_short_ids;
  void (*mend)(karat_call *call);  // As in karat_case.
} karat_declaration;

#endif  // KARAT_CONFORMANCE_GENERATOR_DECLARATION_H_
