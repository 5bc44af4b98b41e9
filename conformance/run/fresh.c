#include "conformance/run/fresh.h"

#include "conformance/cases/draw.h"
#include "conformance/suite/goldens.h"
#include "conformance/suite/walk.h"

#define SAMPLE 2000  // Cases of each operation.

// One round in so many has large cases, which then take about half of a native port's time. A count
// and not the clock decides, so that a seed gives the same sequence everywhere.
#define ROUNDS_FOR_A_LARGE_ONE 32

static bool stop_at_first(const karat_case *visited, void *unused) {
  (void)visited, (void)unused;
  return false;
}

static bool gives_any(const karat_choice *choice, karat_op op) {
  for (uint64_t number = 0; number < SAMPLE; number++) {
    if (!karat_visit_fresh(choice, op, number % 4 == 3, number, stop_at_first, NULL)) return true;
  }
  return false;
}

bool karat_fresh_can_match(const karat_run_config *config, GError **error) {
  for (char **filter = config->choice.filters; filter && *filter; filter++) {
    const karat_choice alone = {.filters = (char *[]){*filter, NULL}};
    karat_op op = 0;
    while (op < karat_op_count() && !gives_any(&alone, op)) op++;
    if (op == karat_op_count())
      return KARAT_FAIL(error,
                        "no fresh case matches the filter '%s'; try OP/* or OP/TYPE/*, or repeat "
                        "one case without --fresh",
                        *filter);
  }
  return true;
}

typedef struct relay {
  const karat_port_info *port;
  karat_visitor visit;
  void *context;
} relay;

static bool pass_on(const karat_case *drawn, void *context) {
  const relay *to = context;
  return !karat_find_kernel(to->port, &drawn->call) || to->visit(drawn, to->context);
}

void karat_walk_fresh(const karat_run_config *config, const karat_port_info *port,
                      karat_visitor visit, void *context, GError **error) {
  bool wanted[KARAT_MAX_OPS] = {false}, going = false;
  for (int i = 0; i < port->kernel_count; i++) {
    const karat_op op = port->kernels[i].op;
    wanted[op] = gives_any(&config->choice, op);
    if (wanted[op] && !karat_check_reference(op, error)) return;  // Before the clock starts.
    going |= wanted[op];
  }
  g_autoptr(GTimer) clock = g_timer_new();
  // By name, so that a new operation leaves the others' sequences as they are.
  karat_rng numbers[KARAT_MAX_OPS];
  for (karat_op op = 0; op < karat_op_count(); op++)
    numbers[op] = karat_rng_for(op, config->seed, 0);
  // Whole rounds, so that even the shortest run has a case of each operation.
  for (int64_t round = 1; going; round++) {
    const bool large = round % ROUNDS_FOR_A_LARGE_ONE == 0;
    for (karat_op op = 0; going && op < karat_op_count(); op++) {
      const uint64_t number = karat_rng_next(&numbers[op]);
      if (wanted[op])
        going = karat_visit_fresh(&config->choice, op, large, number, pass_on,
                                  &(relay){port, visit, context});
    }
    going &= g_timer_elapsed(clock, NULL) < config->fresh;
  }
}
