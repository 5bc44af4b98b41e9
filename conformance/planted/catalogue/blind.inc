// Whoever includes this defines BLIND(name, rule, where, what). The faults are in blind/.
#define ROUND 1
#include "conformance/planted/blind/round1/faults.inc"
#undef ROUND
#define ROUND 2
#include "conformance/planted/blind/round2/faults.inc"
#undef ROUND
#define ROUND 3
#include "conformance/planted/blind/round3/faults.inc"
#undef ROUND
#define ROUND 4
#include "conformance/planted/blind/round4/faults.inc"
#undef ROUND
#define ROUND 5
#include "conformance/planted/blind/round5/faults.inc"
#undef ROUND
#define ROUND 6
#include "conformance/planted/blind/round6/faults.inc"
#undef ROUND
#define ROUND 7
#include "conformance/planted/blind/round7/faults.inc"
#undef ROUND
#define ROUND 8
#include "conformance/planted/blind/round8/faults.inc"
#undef ROUND
#define ROUND 9
#include "conformance/planted/blind/round9/faults.inc"
#undef ROUND
#define ROUND 10
#include "conformance/planted/blind/round10/faults.inc"
#undef ROUND
#define ROUND 11
#include "conformance/planted/blind/round11/faults.inc"
#undef ROUND
#define ROUND 12
#include "conformance/planted/blind/round12/faults.inc"
#undef ROUND
#define ROUND 13
#include "conformance/planted/blind/round13/faults.inc"
#undef ROUND
#define ROUND 14
#include "conformance/planted/blind/round14/faults.inc"
#undef ROUND
#define ROUND 15
#include "conformance/planted/blind/round15/faults.inc"
#undef ROUND
