// The spec's rules, as its pages state them.
#ifndef KARAT_CONFORMANCE_SUITE_RULES_H_
#define KARAT_CONFORMANCE_SUITE_RULES_H_

typedef struct karat_rule {
  const char *id, *title, *text;
  const char *page;  // Its path in the repository.
} karat_rule;

// In the spec's order, and ending with one that has no id. They live until the process ends.
const karat_rule *karat_rules(void);

// NULL if the spec has no such rule, or its pages are missing.
const karat_rule *karat_rule_named(const char *id);

#endif  // KARAT_CONFORMANCE_SUITE_RULES_H_
