// Further large cases of a declared operation whose dimensions are its rows and their width.
#ifndef KARAT_CONFORMANCE_GENERATOR_ROWS_H_
#define KARAT_CONFORMANCE_GENERATOR_ROWS_H_

#include "conformance/generator/generated.h"

// Libraries compile a kernel for each class of widths, and choose among those by the number of rows
// too. So each type meets the widths of real models, which end with a 0, and round and ragged ones,
// with options that are drawn and data that is a patchwork. Some cases are run again in parts
// (GEN-12), for which `batched_inputs` is as in karat_case.
void karat_list_rows(karat_sink *sink, const karat_schema *schema, const int64_t *widths,
                     uint8_t batched_inputs);

// A long batch of rows of 4,096, on both sides of each limit that fits in memory.
void karat_list_huge_rows(karat_sink *sink, const karat_schema *schema, uint8_t batched_inputs);

const karat_axes *karat_axes_of_rows(const karat_call *call, bool of_output);

#endif  // KARAT_CONFORMANCE_GENERATOR_ROWS_H_
