#include "conformance/driver/target.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "conformance/base/resources.h"
#include "conformance/base/text.h"
#include "conformance/driver/launcher.h"

// conformance/defs.bzl writes a NAME.port or NAME.worker here for each port and worker.
#define DESCRIPTIONS "conformance/builtin"

char **karat_builtin_ports(GError **error) {
  g_autofree char *path = karat_resource(DESCRIPTIONS);
  g_autoptr(GDir) folder = g_dir_open(path, 0, error);
  if (!folder) {
    g_prefix_error(error, "Karat's own files are incomplete: ");
    return NULL;
  }
  GPtrArray *names = g_ptr_array_new();
  for (const char *name; (name = g_dir_read_name(folder));) {
    if (g_str_has_suffix(name, ".port"))
      g_ptr_array_add(names, g_strndup(name, strlen(name) - strlen(".port")));
  }
  karat_sort_strings(names);
  g_ptr_array_add(names, NULL);
  return (char **)g_ptr_array_free(names, false);
}

static GKeyFile *load_description(const char *name, const char *extension, GError **error) {
  g_autofree char *path = g_strconcat(DESCRIPTIONS "/", name, extension, NULL);
  g_autofree char *text = NULL;
  g_autoptr(GKeyFile) description = g_key_file_new();
  if (!karat_read_resource(path, &text, error) ||
      !g_key_file_load_from_data(description, text, strlen(text), G_KEY_FILE_NONE, error))
    return NULL;
  g_autofree char *missing = g_key_file_get_value(description, "karat", "missing", NULL);
  if (!missing) return g_steal_pointer(&description);
  (void)KARAT_UNAVAILABLE(error, "%s", missing);
  return NULL;
}

static char *described_file(GKeyFile *description, const char *key) {
  g_autofree char *path = g_key_file_get_value(description, "karat", key, NULL);
  return path ? karat_resource(path) : NULL;
}

static bool is_for_aarch64(const char *library) {
  Elf64_Ehdr header = {0};
  FILE *file = g_file_test(library, G_FILE_TEST_IS_REGULAR) ? fopen(library, "rb") : NULL;
  if (!file) return false;
  const bool whole = fread(&header, sizeof header, 1, file) == 1;
  (void)fclose(file);
  return whole && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_AARCH64;
}

// The description of the worker to use, and the path of the library if there is one.
static GKeyFile *resolve(const karat_target *target, char **library, GError **error) {
  if (!target->port) return load_description("host", ".worker", error);
  g_auto(GStrv) builtin = karat_builtin_ports(error);
  if (!builtin) return NULL;
  if (g_strv_contains((const char *const *)builtin, target->port)) {
    GKeyFile *description = load_description(target->port, ".port", error);
    if (description) *library = described_file(description, "library");
    return description;
  }
  const karat_adapter *adapter = karat_target_adapter(target);
  if (adapter) {
    *library = karat_resource(adapter->port);
    return load_description("host", ".worker", error);
  }
  // With a worker of the user's, the path may be one on another machine.
  if (!target->worker && !g_file_test(target->port, G_FILE_TEST_EXISTS)) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (char **name = builtin; *name; name++) g_string_append_printf(names, "%s, ", *name);
    for (adapter = karat_adapters; adapter->name; adapter++)
      g_string_append_printf(names, "%s%s", adapter->name, adapter[1].name ? ", " : "");
    (void)KARAT_FAIL(error, "there is no such library, and no such built-in port (%s)", names->str);
    return NULL;
  }
  // Without a slash, dlopen would search the system's folders.
  *library = g_strconcat(strchr(target->port, '/') ? "" : "./", target->port, NULL);
  return load_description(!target->worker && is_for_aarch64(target->port) ? "aarch64" : "host",
                          ".worker", error);
}

const char *karat_python(void) {
  const char *chosen = g_getenv("KARAT_PYTHON");
  return chosen && chosen[0] ? chosen : "python3";
}

const karat_adapter *karat_target_adapter(const karat_target *target) {
  return target->worker ? NULL : karat_adapter_named(target->port);
}

bool karat_target_is_python(const karat_target *target) {
  return karat_target_adapter(target) ||
         (target->port && !target->worker && g_str_has_suffix(target->port, ".py"));
}

// It names the files of the machine that built Karat, which need not be this one.
static bool find_launcher(char **launcher, GError **error) {
  for (char **word = launcher + 1; *word; word++) {
    if (g_path_is_absolute(*word) && !g_file_test(*word, G_FILE_TEST_EXISTS))
      return KARAT_UNAVAILABLE(error, "there is no %s", *word);
  }
  if (g_file_test(launcher[0], G_FILE_TEST_IS_EXECUTABLE)) return true;
  g_autofree char *name = g_path_get_basename(launcher[0]);
  char *found = g_find_program_in_path(name);
  if (!found) return KARAT_UNAVAILABLE(error, "there is no %s on PATH", name);
  g_free(launcher[0]);
  launcher[0] = found;
  return true;
}

static GKeyFile *describe_builtin(const char *port) {
  return port && !strchr(port, '/') ? load_description(port, ".port", NULL) : NULL;
}

void karat_target_excuse(const karat_target *target, GError *error) {
  g_autoptr(GKeyFile) description = describe_builtin(target->port);
  if (description && strstr(error->message, "cannot open shared object file"))
    error->code = KARAT_ERROR_UNAVAILABLE;
}

char *karat_digest_of_file(const char *path, GError **error) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
  g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
  return bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;
}

char *karat_target_needs(const char *port) {
  g_autoptr(GKeyFile) description = describe_builtin(port);
  return description ? g_key_file_get_value(description, "karat", "needs", NULL) : NULL;
}

char **karat_target_command(const karat_target *target, double timeout, bool *emulated,
                            GError **error) {
  g_autofree char *library = NULL;
  g_autoptr(GKeyFile) description = resolve(target, &library, error);
  if (!description) return NULL;
  g_autofree char *worker =
      target->worker ? g_strdup(target->worker) : described_file(description, "worker");

  g_auto(GStrv) launcher = NULL;
  if (target->launcher && !g_shell_parse_argv(target->launcher, NULL, &launcher, error)) {
    g_prefix_error(error, "--launcher: ");
    return NULL;
  }
  if (!launcher && !target->worker) {
    launcher = g_key_file_get_string_list(description, "karat", "launcher", NULL, NULL);
    if (launcher && !find_launcher(launcher, error)) return NULL;
  }

  g_autoptr(GStrvBuilder) command = g_strv_builder_new();
  *emulated = false;
  for (char **word = launcher; word && *word; word++) {
    g_autofree char *name = g_path_get_basename(*word);
    *emulated |= g_str_has_prefix(name, "qemu-") || strcmp(name, "oclgrind") == 0;
    g_strv_builder_add(command, *word);
  }
  if (karat_target_is_python(target)) {
    g_strv_builder_add(command, karat_python());
    g_free(worker);
    worker = karat_resource("tools/python/worker.py");
  }
  g_strv_builder_add(command, worker);
  const karat_adapter *adapter = karat_target_adapter(target);
  if (adapter) g_strv_builder_addv(command, (const char **)adapter->modules);
  if (library) g_strv_builder_add(command, library);
  char **words = g_strv_builder_end(command);
  if (target->launcher)
    karat_quote_for_launcher(launcher, words + g_strv_length(launcher), timeout);
  return words;
}
