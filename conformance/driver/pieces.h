// The verdict on a cut case (cases/huge.h), whose outputs stay with the worker. A piece whose
// digest is not the reference's is fetched, and judged like any small call.
#ifndef KARAT_CONFORMANCE_DRIVER_PIECES_H_
#define KARAT_CONFORMANCE_DRIVER_PIECES_H_

#include "conformance/cases/huge.h"
#include "conformance/driver/connection.h"
#include "conformance/judge/judge.h"

typedef struct karat_pieces karat_pieces;

// The order must outlive it.
karat_pieces *karat_pieces_new(const karat_huge_layout *layout, const karat_request *whole);
void karat_pieces_free(karat_pieces *pieces);

// Runs the reference on one more piece, as there is time for while the port works. False once all
// are done.
bool karat_pieces_prepare(karat_pieces *pieces);

// All but the elements that the worker holds: the error, the shapes and any small output.
karat_verdict karat_pieces_judge_result(karat_pieces *pieces, const karat_result *result,
                                        karat_allowances allowances);

// Those elements, up to the first piece that fails, if the result had any. Adds to the verdict.
karat_transfer karat_pieces_judge_held(karat_pieces *pieces, karat_connection *worker,
                                       karat_allowances allowances, karat_verdict *verdict);

#endif  // KARAT_CONFORMANCE_DRIVER_PIECES_H_
