// What `karat run` prints of its ports and waivers.
#ifndef KARAT_TOOLS_CLI_RUN_TEXT_H_
#define KARAT_TOOLS_CLI_RUN_TEXT_H_

#include "conformance/run/port_totals.h"

// The port's device and declarations, before it runs; and its counts and what was not tested,
// after.
void karat_print_port(const karat_port_totals *totals, const karat_port_info *port);
void karat_print_totals(const karat_port_totals *totals);

// Ports by family.
void karat_print_table(const GPtrArray *all_totals);

// Prints the waivers that have expired or that no case needed.
void karat_print_idle_waivers(const GArray *waivers);

#endif  // KARAT_TOOLS_CLI_RUN_TEXT_H_
