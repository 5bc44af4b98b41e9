// Other libraries, which are run by name through the Python ports in conformance/adapters.
#ifndef KARAT_CONFORMANCE_DRIVER_ADAPTERS_H_
#define KARAT_CONFORMANCE_DRIVER_ADAPTERS_H_

typedef struct karat_adapter {
  const char *name;
  const char *port, *waivers;  // Resources. There may be no waivers.
  const char *modules[3];      // What it imports, which pip knows by the same names.
} karat_adapter;

// It ends with a NULL name.
extern const karat_adapter karat_adapters[];

// NULL if there is none, or no name.
const karat_adapter *karat_adapter_named(const char *name);

#endif  // KARAT_CONFORMANCE_DRIVER_ADAPTERS_H_
