// Launchers such as ssh and `adb shell`, which join their arguments and hand them to a shell.
#ifndef KARAT_CONFORMANCE_DRIVER_LAUNCHER_H_
#define KARAT_CONFORMANCE_DRIVER_LAUNCHER_H_

// Replaces the words that are to follow a launcher with ones that reach the worker as they are.
void karat_quote_for_launcher(char **launcher, char **words, double timeout);

#endif  // KARAT_CONFORMANCE_DRIVER_LAUNCHER_H_
