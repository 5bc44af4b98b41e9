// From clusters of failures to the rules that they break: one suspect for each rule.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_SUSPECTS_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_SUSPECTS_H_

#include "conformance/diagnosis/experiments.h"
#include "conformance/diagnosis/port_results.h"
#include "conformance/diagnosis/similar_faults.h"

typedef struct karat_suspect karat_suspect;

typedef struct karat_inquiry {
  const char *port;        // NULL for files.
  karat_session *session;  // NULL if nothing is to be run on the port again.
  // The first gets a case's filter or a file's path added. The second repeats the whole run.
  const char *command, *whole_command;
  bool unmatched;                // No known fault is to be tried.
  const karat_change *left_out;  // Or only this one is not, to measure the diagnosis.
  // Asked about each suspect whose failures are waivable. If it is true, they make no finding.
  bool (*waive)(const karat_suspect *suspect, void *context);
  void *context;
} karat_inquiry;

struct karat_suspect {
  karat_cluster *cluster;  // That of the results, with the others of this suspect absorbed.
  // The rule that seems to be the cause, and another that is seen to be broken. Either may be NULL.
  const char *rule, *also;
  bool rule_is_borrowed;       // From the known fault that a sample of its failures matches.
  const karat_clue *clue;      // NULL if none holds.
  karat_judged_case *example;  // The cluster's smallest that shows it.
  const karat_dependence *dependence;
  bool disputed;  // Some of the failures that it has absorbed do not depend on that.
  karat_similar_fault similar;
};

// An array of them, the worst first. It uses the results up.
GArray *karat_suspects_of(karat_port_results *results, const karat_inquiry *inquiry);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_SUSPECTS_H_
