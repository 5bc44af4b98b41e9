// karat doctor.
#include <stdio.h>
#include <string.h>

#include "conformance/base/text.h"
#include "conformance/driver/session.h"
#include "tools/cli/options.h"

#define PROBE "max_pool2d/f32/nchw/2x3x4x6/k2x2s2x2/bell"
#define WINOGRAD_PROBE "winograd_input/f16/2x8x9x3/p0,0,0,0/bell"

typedef struct probe {
  karat_session *session;
  GError **error;
} probe;

static bool try_case(const karat_case *tested, void *context) {
  const probe *work = context;
  g_auto(karat_outcome) outcome = {0};
  return karat_session_try(work->session, tested, &outcome, work->error) &&
         (outcome.verdict.grade <= KARAT_GRADE_BOUNDED ||
          KARAT_FAIL(work->error, "it starts, but %s is a %s", tested->id,
                     karat_grade_names[outcome.verdict.grade]));
}

// A device can open and still build no kernel, so each port runs a case.
static bool examine_port(const char *port) {
  g_autoptr(GError) trouble = NULL;
  g_autoptr(karat_session) session = karat_session_open(
      &(karat_target){.port = port}, (karat_settings){.timeout = KARAT_DEFAULT_TIMEOUT}, &trouble);
  if (session &&
      karat_walk_cases(&(karat_choice){.filters = (char *[]){PROBE, WINOGRAD_PROBE, NULL}},
                       try_case, &(probe){session, &trouble})) {
    const karat_device *device = &karat_session_port(session)->device;
    karat_print_line("  ok       %-12s on %s%s", port, device->name,
                     device->emulated ? " (emulated)" : "");
    return true;
  }
  const bool absent = g_error_matches(trouble, KARAT_ERROR, KARAT_ERROR_UNAVAILABLE);
  g_autofree char *needs = absent ? karat_target_needs(port) : NULL;
  karat_print_line("  %-8s %-12s %s", absent ? "missing" : "BROKEN", port, trouble->message);
  if (needs) karat_print_line("  %21s it needs %s", "", needs);
  return absent;
}

static bool succeeds(const char *const *command) {
  int status = 0;
  const GSpawnFlags quietly =
      G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
  return g_spawn_sync(NULL, (char **)command, NULL, quietly, NULL, NULL, NULL, NULL, &status,
                      NULL) &&
         status == 0;
}

// Importing a framework takes seconds, so this only looks for it.
static void examine_libraries(void) {
  static const char finder[] =
      "import importlib.util, sys; sys.path.pop(0)\n"  // Not a checkout in this folder.
      "sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))";
  printf("\nOther libraries, in %s\n", karat_python());
  for (const karat_adapter *adapter = karat_adapters; adapter->name; adapter++) {
    const char *const *modules = adapter->modules;
    g_autofree char *names = g_strjoinv(" ", (char **)modules);
    if (succeeds((const char *[]){karat_python(), "-c", finder, modules[0], modules[1], NULL})) {
      printf("  %-8s %-12s karat run %s\n", "ok", adapter->name, adapter->name);
    } else {
      printf("  %-8s %-12s pip install %s\n", "missing", adapter->name, names);
    }
  }
}

static void examine_tools(void) {
  const struct {
    const char *name, *use, *advice, *command[4];
  } tools[] = {
      {"cc", "building a port", "apt-get install gcc", {"cc", "--version"}},
      {"cmake", "building one with CMake", "apt-get install cmake make", {"cmake", "--version"}},
      {"pkg-config",
       "finding Karat's headers",
       "apt-get install pkg-config",
       {"pkg-config", "--version"}},
      {"Python",
       "ports in .py files",
       "pip install numpy ml_dtypes safetensors, or set KARAT_PYTHON",
       {karat_python(), "-c", "import numpy, ml_dtypes, safetensors"}},
      {"ssh", "running a port on a board", "apt-get install openssh-client", {"ssh", "-V"}},
      {"qemu-aarch64",
       "running an AArch64 port here",
       "apt-get install qemu-user libc6-arm64-cross",
       {"qemu-aarch64", "--version"}},
  };
  printf("\nTools\n");
  for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
    const bool present = succeeds(tools[i].command);
    printf("  %-8s %-12s for %s%s%s\n", present ? "ok" : "missing", tools[i].name, tools[i].use,
           present ? "" : ": ", present ? "" : tools[i].advice);
  }
}

int karat_doctor(const karat_options *options, GError **error) {
  if (options->arguments[0]) (void)KARAT_FAIL(error, "doctor takes no arguments");
  g_auto(GStrv) ports = *error ? NULL : karat_builtin_ports(error);
  if (!ports) return KARAT_EXIT_TROUBLE;
  karat_print_version();
  printf("\nBuilt-in ports\n");
  int broken = 0;
  for (char **port = ports; *port; port++) {
    broken += !examine_port(*port);
    (void)fflush(stdout);
  }
  examine_libraries();
  examine_tools();
  if (broken)
    (void)KARAT_FAIL(error, "%d of the built-in ports should run here, and cannot", broken);
  return broken ? KARAT_EXIT_TROUBLE : KARAT_EXIT_PASSED;
}
