// A case made smaller: windows of another's inputs, and perhaps other parameters. Its id is that
// case's and then what differs, such as /shrunk_input1x1x2x2@0,1,0,4+stride1,1: the input's shape
// and where it starts, and the stride. So it too can be repeated from its id, in every release.
#ifndef KARAT_CONFORMANCE_CASES_CROP_H_
#define KARAT_CONFORMANCE_CASES_CROP_H_

#include "conformance/cases/case.h"

#define KARAT_SHRUNK_TAG "/shrunk_"

typedef struct karat_crop {
  const karat_case *base;
  karat_call call;                      // The parameters, and the inputs' shapes.
  karat_list starts[KARAT_MAX_INPUTS];  // In the base's inputs.
  karat_case earlier;                   // For karat_crop_case().
} karat_crop;

// Starts as the whole of a case, which must not be huge.
void karat_crop_init(karat_crop *crop, const karat_case *base);

// Reads what follows the tag. False if it is malformed.
bool karat_crop_parse(karat_crop *crop, const char *changes);

// A case that is good as long as the crop is. False if it is the base itself, is larger or lies
// outside it, or has too long an id.
bool karat_crop_case(karat_crop *crop, karat_case *shrunk);

// Of the inputs and, if the spec accepts the parameters, of the outputs that are not optional.
double karat_elements_of(const karat_call *call);

#endif  // KARAT_CONFORMANCE_CASES_CROP_H_
