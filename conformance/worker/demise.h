// How a worker ends when the port, or the driver, does not let it finish.
#ifndef KARAT_CONFORMANCE_WORKER_DEMISE_H_
#define KARAT_CONFORMANCE_WORKER_DEMISE_H_

// Has the worker say FAULT if the port raises a fatal signal or calls exit(). Over ssh, nothing
// else tells that from a lost connection. Call it once the port has its own handlers.
void karat_watch_port(void);

// From here on, exit() is the worker's own doing.
void karat_release_port(void);

// Starts a process that kills this one once nobody reads its standard output. The driver cannot
// reach a hung worker on another machine.
void karat_watch_driver(void);

#endif  // KARAT_CONFORMANCE_WORKER_DEMISE_H_
