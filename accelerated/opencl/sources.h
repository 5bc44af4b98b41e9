// The files of kernels/ that make up each family's program.
#ifndef KARAT_ACCELERATED_OPENCL_SOURCES_H_
#define KARAT_ACCELERATED_OPENCL_SOURCES_H_

#include "karat/ops.h"

#define KARAT_MAX_SOURCES 12

// Gives their texts in order, and returns how many there are.
unsigned karat_opencl_sources(karat_family family, const char *sources[KARAT_MAX_SOURCES]);

#endif  // KARAT_ACCELERATED_OPENCL_SOURCES_H_
