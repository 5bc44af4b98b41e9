// What a worker prints, kept apart by case where the driver has sent marks between them.
#ifndef KARAT_CONFORMANCE_DRIVER_PRINTING_H_
#define KARAT_CONFORMANCE_DRIVER_PRINTING_H_

#include <glib.h>

typedef struct karat_printing {
  GQueue texts;  // Of GString: that of the case at hand, and then those of later ones.
  int owed;      // Marks that are still to come before the text of the case at hand.
  int matched;   // Bytes of a mark, at the end of what has come.
} karat_printing;

void karat_printing_clear(karat_printing *printing);

// Of a long text only the start and the end are kept.
void karat_printing_add(karat_printing *printing, const char *bytes, size_t size);

// Hands over the text of the case at hand, so far. NULL if there is none.
char *karat_printing_take(karat_printing *printing);

// Goes on to the case after the next mark.
void karat_printing_advance(karat_printing *printing);

#endif  // KARAT_CONFORMANCE_DRIVER_PRINTING_H_
