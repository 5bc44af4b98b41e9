// NORM-2's order for a sum along a row: term i goes to part i mod 32, and a tree adds the parts.
#ifndef KARAT_REFERENCE_NUMERICS_PARTS_H_
#define KARAT_REFERENCE_NUMERICS_PARTS_H_

#define KARAT_PARTS_OF_SUM 32

static inline float karat_add_parts(float parts[KARAT_PARTS_OF_SUM]) {
  for (int half = KARAT_PARTS_OF_SUM / 2; half > 0; half /= 2) {
    for (int j = 0; j < half; j++) parts[j] += parts[j + half];
  }
  return parts[0];
}

#endif  // KARAT_REFERENCE_NUMERICS_PARTS_H_
