// All that the harness knows of a family of operations. Each has a folder in conformance/families,
// and the registry finds it there by one of these.
#ifndef KARAT_CONFORMANCE_GENERATOR_FAMILY_H_
#define KARAT_CONFORMANCE_GENERATOR_FAMILY_H_

#include "conformance/cases/axes.h"
#include "conformance/cases/excerpt.h"
#include "conformance/generator/declaration.h"
#include "conformance/generator/sink.h"
#include "conformance/judge/failure.h"

// A statement about a call, which a finding makes if it is true of just the calls that fail.
typedef struct karat_flag {
  const char *statement;
  bool (*holds)(const karat_call *call);
} karat_flag;

typedef struct karat_op_def {
  karat_op op;
  const char *params;  // The member of karat_params that has its parameters, if it has any.
  karat_op_rules rules;
  // The operations whose work is part of this one's, the most basic first, up to a -1.
  const karat_op *parts;
  const karat_declaration *declaration;  // If its cases are generated: see generated.h.
  const karat_flag *flags;               // Up to one that has no statement.
  // An input whose type need not be the call's, and which a call's text then spells; or 0.
  int typed_input;
  bool is_fill;       // Its inputs are a few words of state, however long its output is.
  bool never_rounds;  // Each output is one of the inputs' numbers, although it is computed.
} karat_op_def;

#define KARAT_PARTS(...) ((const karat_op[]){__VA_ARGS__, -1})

// A call that a well-known model makes, as a user would type it (docs/command.md). The cases made
// from one are released, and depend on its place in its list. So a new one goes last, and none
// changes.
typedef struct karat_layer_text {
  const char *name, *call;
} karat_layer_text;

// A port that a family may try calls on.
typedef struct karat_tried_port {
  const karat_kernel *kernel;
  // False if the port gives no output. Otherwise the output's data is to be freed.
  bool (*compute)(void *context, const karat_call *call, karat_tensor *output);
  void *context;
  const karat_result *result;  // What it gave for the call that failed.
} karat_tried_port;

// Which keys some queries of one head saw, and which they should have.
#define KARAT_PICTURE_SIZE 64
typedef struct karat_key_picture {
  int64_t sequence, head, first_query, first_key, queries, keys;
  bool expected[KARAT_PICTURE_SIZE][KARAT_PICTURE_SIZE],
      seen[KARAT_PICTURE_SIZE][KARAT_PICTURE_SIZE];
} karat_key_picture;

typedef struct karat_workloads karat_workloads;

// A member may be NULL unless it says that it is needed. Each list ends with an entry of zeros.
struct karat_family_def {
  karat_family id;
  const karat_op_def *ops;  // Needed, and ended by one that has no rules.

  // The cases. The first list is needed.
  void (*lists[4])(karat_sink *sink);
  void (*list_large)(karat_sink *sink);
  void (*enumerate)(karat_sink *sink);
  void (*list_huge)(karat_sink *sink);
  // A typical call of each operation and type, which histories.h varies.
  void (*list_typical)(karat_sink *sink);
  void (*list_typical_large)(karat_sink *sink);
  // Moves what a call selects along one axis, and keeps every shape. False if it has no such axis.
  bool (*shift)(karat_call *call, int axis, int64_t change);
  // Both are needed. Each sends one case, valid or not. The same numbers must give it in every
  // release.
  void (*draw)(karat_sink *sink, karat_op op, karat_rng *rng);
  void (*draw_large)(karat_sink *sink, karat_op op, karat_rng *rng);
  // Needed. It sends a planned call with each kind of data, the most usual first. The last part of
  // each id must tell it from the others.
  void (*vary)(karat_sink *sink, const karat_call *planned);
  const karat_layer_text *layers;  // Needed.
  // Whether a case that has its id is to be made at all. It may also give it a greater depth.
  bool (*admit)(const karat_family_def *family, karat_case *made);

  // Gives a call whose type is set the inputs that it lacks and that follow from the rest, and
  // gives each input its type. Those that it lacks have KARAT_NO_RANK.
  void (*complete)(karat_call *call);
  double (*taps)(const karat_call *planned);   // For each output, where parameters set that.
  double (*terms)(const karat_call *planned);  // In the sum of each output of a product.
  double (*reach)(const karat_call *planned);  // The largest number in the spec's index arithmetic.

  // For findings. Needed: the names of the first input's dimensions, or of the outputs'; or NULL.
  const karat_axes *(*axes)(const karat_call *call, bool of_output);
  const char *error_index;              // What to call it, if it depends on the data.
  const karat_clue *clues;              // The first that holds decides.
  const karat_convention *conventions;  // Of two that both explain a failure, the later is named.
  // For a failure that no one of those explains: the names of some that do together, joined by +.
  char *(*combine)(const karat_failure *failure);
  // Tries calls like one that has failed. It returns lines on how the port's arithmetic is narrower
  // than it has declared, or NULL.
  char *(*measure)(const karat_call *failed, const karat_tried_port *port);
  // Likewise finds which keys the port attends to, around an element of the output. False if it
  // cannot.
  bool (*probe_keys)(const karat_call *failed, int64_t element, const karat_tried_port *port,
                     karat_key_picture *picture);

  // GEN-12: each part of a call in turn, counting from 0, where those are not just slices of its
  // batch. False past the last.
  bool (*excerpt)(const karat_call *planned, int number, karat_excerpt *part);

  // What `karat bench` times, if that is not just the layers.
  void (*list_workloads)(karat_workloads *all);
  // Writes a workload's input and returns true, unless any numbers will do for that one.
  bool (*fill_workload)(karat_call *call, int input, karat_rng *rng);
};

// Each is NULL if there is none. The list of families ends with NULL.
const karat_op_def *karat_def_in(const karat_family_def *family, karat_op op);
const karat_family_def *karat_family_among(const karat_family_def *const *families, karat_op op);

// See `long_loop` in karat_case.
bool karat_has_long_loop(const karat_family_def *family, const karat_call *planned);

#define KARAT_NO_RANK (-1)

// For a family's `complete`.
static inline void karat_imply(karat_tensor *input, karat_dtype dtype, karat_list shape) {
  input->dtype = dtype;
  if (input->shape.length == KARAT_NO_RANK) input->shape = shape;
}

#endif  // KARAT_CONFORMANCE_GENERATOR_FAMILY_H_
