// The constants of the random fills, for the reference and the ports.
#ifndef KARAT_REFERENCE_RANDOM_CONSTANTS_H_
#define KARAT_REFERENCE_RANDOM_CONSTANTS_H_

// RAND-1.
#define KARAT_PHILOX_ROUNDS 10
#define KARAT_PHILOX_MULTIPLIER_0 0xD2511F53u
#define KARAT_PHILOX_MULTIPLIER_1 0xCD9E8D57u
#define KARAT_PHILOX_KEY_STEP_0 0x9E3779B9u
#define KARAT_PHILOX_KEY_STEP_1 0xBB67AE85u

// RAND-10 reserves this many words for each value, and RAND-11 this many blocks.
#define KARAT_RESERVED_PER_VALUE 256

#endif  // KARAT_REFERENCE_RANDOM_CONSTANTS_H_
