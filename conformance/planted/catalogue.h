// The planted faults and the legitimate variants. catalogue/ lists them.
#ifndef KARAT_CONFORMANCE_PLANTED_CATALOGUE_H_
#define KARAT_CONFORMANCE_PLANTED_CATALOGUE_H_

#include <stdbool.h>
#include <string.h>

typedef enum karat_change_kind {
  KARAT_FAULT,          // Must fail at quick depth, at the level `bounded`.
  KARAT_HUGE_FAULT,     // The same at full depth.
  KARAT_INEXACT_FAULT,  // Legitimate values from a port that claims to be exact.
  KARAT_VARIANT,        // Must be `bounded` at worst, and somewhere not exact.
  KARAT_BLIND_FAULT     // Must fail in any of its groups, and for any rule.
} karat_change_kind;

typedef struct karat_change {
  karat_change_kind kind;
  int class_number;  // Of a fault: the K number of docs/cases.md, or for a blind one its round.
  const char *name, *rule;
  // Globs of ids, separated by spaces; {a,b} makes two globs of one. The cases of each glob must
  // catch a fault by themselves, as if only that operation, type or layout had it.
  const char *where;
  const char *report;  // Its path on GitHub, or other words for it. NULL if none is known.
  const char *what;
} karat_change;

// Only full depth has the cases that catch it.
static inline bool karat_needs_huge_cases(const karat_change *change) {
  return change->kind == KARAT_HUGE_FAULT ||
         (change->kind == KARAT_BLIND_FAULT && strstr(change->where, "huge_tensor"));
}

// Whether it was made for the sizes of real models, where catching it takes seconds.
static inline bool karat_needs_large_cases(const karat_change *change) {
  return change->kind == KARAT_BLIND_FAULT || change->class_number == 15;
}

typedef enum karat_change_id {
  KARAT_UNCHANGED,
#define CHANGE(kind, name, ...) KARAT_CHANGE_##name,
#include "conformance/planted/catalogue/all.inc"
#undef CHANGE
  KARAT_CHANGE_COUNT
} karat_change_id;

// The first is the port as it is, and has the name "nothing".
extern const karat_change karat_changes[KARAT_CHANGE_COUNT];

#endif  // KARAT_CONFORMANCE_PLANTED_CATALOGUE_H_
