#include "examples/gpt2/connection.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "conformance/base/resources.h"
#include "conformance/driver/target.h"
#include "examples/gpt2/protocol.h"

// Karat would start `LAUNCHER... karat_worker[_CPU] LIBRARY`. The runner for the same CPU takes the
// worker's place.
static char **runner_command(const char *port, bool *emulated, GError **error) {
  const karat_target target = {.port = port};
  if (karat_target_is_python(&target)) {
    (void)KARAT_FAIL(error, "it is written in Python, and this example needs a shared library");
    return NULL;
  }
  char **command = karat_target_command(&target, 0, emulated, error);
  if (!command) return NULL;
  char **program = command + g_strv_length(command) - 2;
  g_autofree char *worker = g_path_get_basename(*program);
  g_autofree char *runner =
      g_strconcat("examples/gpt2/gpt2_runner", worker + strlen("karat_worker"), NULL);
  g_free(*program);
  *program = karat_resource(runner);
  if (g_file_test(*program, G_FILE_TEST_EXISTS)) return command;
  (void)KARAT_FAIL(error, "this example has no runner for its CPU: there is no %s", *program);
  g_strfreev(command);
  return NULL;
}

bool gpt2_connect(gpt2_connection *runner, const char *port, GError **error) {
  *runner = (gpt2_connection){0};
  g_auto(GStrv) command = runner_command(port, &runner->emulated, error);
  int input, output;
  if (!command || !g_spawn_async_with_pipes(NULL, command, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                            NULL, &runner->pid, &input, &output, NULL, error))
    return false;
  (void)signal(SIGPIPE, SIG_IGN);
  runner->to_runner = fdopen(input, "wb");
  runner->from_runner = fdopen(output, "rb");
  return (runner->to_runner && runner->from_runner) || KARAT_FAIL(error, "out of memory");
}

// Returns the status of waitpid().
static int hang_up(gpt2_connection *runner) {
  if (runner->to_runner) (void)fclose(runner->to_runner);
  if (runner->from_runner) (void)fclose(runner->from_runner);
  int status = 0;
  if (runner->pid) waitpid(runner->pid, &status, 0);
  *runner = (gpt2_connection){0};
  return status;
}

void gpt2_disconnect(gpt2_connection *runner) { hang_up(runner); }

void gpt2_send(gpt2_connection *runner, const void *data, size_t size) {
  (void)fwrite(data, 1, size, runner->to_runner);
}

bool gpt2_receive(gpt2_connection *runner, void *data, size_t size, GError **error) {
  (void)fflush(runner->to_runner);
  gpt2_reply reply;
  if (fread(&reply, sizeof reply, 1, runner->from_runner) == 1) {
    if (reply.failure[0]) return KARAT_FAIL(error, "%.*s", (int)sizeof reply, reply.failure);
    if (size == 0 || fread(data, size, 1, runner->from_runner) == 1) return true;
  }
  const int status = hang_up(runner);
  if (WIFSIGNALED(status))
    return KARAT_FAIL(error, "its process was killed: %s", g_strsignal(WTERMSIG(status)));
  return KARAT_FAIL(error, "its process exited with status %d", WEXITSTATUS(status));
}
