// Prints how it was built, a word a line. Given the name of a fault, it commits that instead, for a
// sanitizer to stop.
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#if defined(__clang__)
#define COMPILER "clang"
#elif defined(__GNUC__)
#define COMPILER "gcc"
#endif

#ifdef __OPTIMIZE__
#define LEVEL "optimised"
#else
#define LEVEL "unoptimised"
#endif

#if defined(__x86_64__)
#define CPU "x86_64"
#elif defined(__aarch64__)
#define CPU "aarch64"
#elif defined(__arm__) && __ARM_ARCH == 7
#define CPU "armv7"
#elif defined(__s390x__)
#define CPU "s390x"
#else
#define CPU "another CPU"
#endif

// False if the CPU has an extension, common but not in the baseline, that the compiler left unused.
static bool is_native(void) {
#if defined(__x86_64__) && !defined(__FMA__)
  return !__builtin_cpu_supports("fma");
#elif defined(__aarch64__) && !defined(__ARM_FEATURE_CRC32)
  return !(getauxval(AT_HWCAP) & HWCAP_CRC32);
#else
  return true;
#endif
}

static void describe(void) {
  const uint16_t one = 1;
  printf("%s\n%s\n%s\n%zu-bit\n%s-endian\n", COMPILER, LEVEL, CPU, sizeof(void *) * CHAR_BIT,
         *(const uint8_t *)&one ? "little" : "big");
  if (is_native()) puts("native");
}

// Everything is volatile, so that the compiler can neither see a fault nor remove it.
static int commit(const char *fault) {
  static volatile int largest = INT_MAX, length = 4;
  static volatile float huge = 1e30f;
  int local[4] = {0};
  volatile int *volatile on_stack = local;
  int *volatile askew = (int *)((char *)local + 1);
  int *allocated = malloc(sizeof local);
  volatile int *volatile on_heap = allocated;
  if (!allocated) abort();

  int result = 0;
  if (strcmp(fault, "heap-overflow") == 0) on_heap[length] = 1;
  if (strcmp(fault, "stack-overflow") == 0) on_stack[length] = 1;
  if (strcmp(fault, "signed-overflow") == 0) result = largest + length;
  if (strcmp(fault, "float-cast") == 0) result = (int)huge;
  if (strcmp(fault, "misaligned") == 0) result = *askew;
  // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult)
  if (strcmp(fault, "unset-value") == 0 && on_heap[0] == 1) puts("one");
  free(allocated);
  return result;
}

int main(int argc, char **argv) {
  if (argc > 1) {
    printf("survived, with %d\n", commit(argv[1]));
  } else {
    describe();
  }
  // Without the leak check at exit, which fails where ptrace is forbidden.
  _Exit(fflush(stdout) != 0);
}
