#include "conformance/driver/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <sys/prctl.h>
#include <sys/wait.h>

// A port may crash on every case, and to copy the driver's page tables each time, as GLib's fork
// does, would take most of the run. posix_spawn() cannot tie the child's life to ours.
static GPid start(char **command, const int ends[3], volatile int *cause) {
  // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
  const GPid pid = vfork();
  if (pid != 0) return pid;
  // A group of its own lets one signal end a launcher's children too. It also hides the worker from
  // Ctrl-C, so it has to die with the driver.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (dup2(ends[0], 0) >= 0 && dup2(ends[1], 1) >= 0 && dup2(ends[2], 2) >= 0)
    execvp(command[0], command);
  *cause = errno;
  _exit(127);
  // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
}

bool karat_spawn(char **command, GPid *pid, int pipes[3], GError **error) {
  int theirs[3], opened = 0;
  for (int ends[2]; opened < 3 && g_unix_open_pipe(ends, FD_CLOEXEC, error); opened++) {
    pipes[opened] = ends[opened == 0];
    // Above 2, where none can be in another's way even if our own streams are closed.
    theirs[opened] = fcntl(ends[opened != 0], F_DUPFD_CLOEXEC, 3);
    close(ends[opened != 0]);
  }
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // For the process that watches a worker, which outlives it.
  volatile int cause = 0;
  const GPid child = opened == 3 ? start(command, theirs, &cause) : 0;
  if (child < 0) cause = errno;
  const bool started = child > 0 && !cause;
  if (child > 0 && cause) waitpid(child, NULL, 0);
  for (int i = 0; i < opened; i++) {
    close(theirs[i]);
    if (!started) close(pipes[i]);
  }
  *pid = started ? child : 0;
  return cause ? KARAT_FAIL(error, "cannot start %s: %s", command[0], g_strerror(cause)) : started;
}
