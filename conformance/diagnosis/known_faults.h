// Where a planted change applies, and the port with that change in it.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_KNOWN_FAULTS_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_KNOWN_FAULTS_H_

#include "conformance/driver/session.h"
#include "conformance/planted/catalogue.h"

// Adds each text that one with braces stands for: {a,b} makes two. Braces do not nest.
void karat_expand_braces(const char *glob, GStrvBuilder *globs);

// The change's `where`, with its braces expanded. Free it with g_strfreev().
char **karat_globs_of(const karat_change *change);

bool karat_change_touches(const karat_change *change, karat_op op);

// NULL on error.
karat_session *karat_planted_session(const karat_change *change, karat_settings settings,
                                     GError **error);

// For tests: ends the process if it cannot.
karat_session *karat_open_planted(const karat_change *change);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_KNOWN_FAULTS_H_
