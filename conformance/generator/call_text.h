// A call as a user types it (docs/command.md): the operation, its type, and then NAME=VALUE for
// inputs' shapes and for parameters.
#ifndef KARAT_CONFORMANCE_GENERATOR_CALL_TEXT_H_
#define KARAT_CONFORMANCE_GENERATOR_CALL_TEXT_H_

#include "conformance/generator/family.h"

// Makes an unplanned call, of one of these families, that the spec accepts, and that is not too
// large to be tested. Otherwise it returns a message that names the word at fault. Free that with
// g_free().
char *karat_parse_call(const karat_family_def *const *families, const char *text, karat_call *call);

// The call that the id of one of its cases spells, or a glob that spells all of it.
bool karat_call_of_id(const karat_family_def *const *families, const char *id, karat_call *call);

// One parameter's value. Reading it returns NULL, or a message that quotes `word`.
char *karat_parse_param(const karat_param_info *info, const char *word, const char *text,
                        karat_call *call);
char *karat_param_text(const karat_param_info *info, const karat_list *value);

// The fewest words that give the call, always in one order.
char *karat_call_text(const karat_family_def *family, const karat_call *call,
                      const char *separator);

#endif  // KARAT_CONFORMANCE_GENERATOR_CALL_TEXT_H_
