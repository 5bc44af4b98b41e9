// The cases of a user's operation, beside those that every declared one has.
#ifndef KARAT_CONFORMANCE_FORMULAS_CASES_H_
#define KARAT_CONFORMANCE_FORMULAS_CASES_H_

#include "conformance/generator/generated.h"

// These are members of karat_family_def.
void karat_list_user_cases(karat_sink *sink);
void karat_list_large_user_cases(karat_sink *sink);
void karat_list_user_workloads(karat_workloads *all);
bool karat_admit_user_case(const karat_family_def *family, karat_case *made);

#endif  // KARAT_CONFORMANCE_FORMULAS_CASES_H_
