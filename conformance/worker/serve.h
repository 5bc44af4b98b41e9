// A worker's whole life, for its own program or for the Python package.
#ifndef KARAT_CONFORMANCE_WORKER_SERVE_H_
#define KARAT_CONFORMANCE_WORKER_SERVE_H_

// Takes over standard input and output, loads the shared library or with NULL the port that is
// linked in, and runs calls until the driver has no more. `file` is the one that has the port, for
// the report's digest.
void karat_worker_serve(const char *library, const char *file);

#endif  // KARAT_CONFORMANCE_WORKER_SERVE_H_
