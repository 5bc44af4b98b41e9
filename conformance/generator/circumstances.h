// What a large case meets beside its call and its data: the alignment of its memory, and an earlier
// call. Small cases all have an earlier call, and there are enough of them for every alignment.
#ifndef KARAT_CONFORMANCE_GENERATOR_CIRCUMSTANCES_H_
#define KARAT_CONFORMANCE_GENERATOR_CIRCUMSTANCES_H_

#include "conformance/cases/case.h"

// Draws them from a text, such as the id so far.
void karat_draw_circumstances(karat_case *self, bool is_fill, const char *seed);

// For the one case that reaches some path: misaligned memory first, and then both guards.
void karat_set_thorough_circumstances(karat_case *self);

// Sets each kind in turn, counting from 0. False past the last.
bool karat_set_circumstances(karat_case *self, int number);

// Names the earlier call in an id, if the case has asked for one.
void karat_append_earlier_call(GString *id, const karat_case *self);

#endif  // KARAT_CONFORMANCE_GENERATOR_CIRCUMSTANCES_H_
