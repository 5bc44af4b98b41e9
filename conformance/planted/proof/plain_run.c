#include "conformance/planted/proof/plain_run.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "conformance/base/resources.h"
#include "conformance/diagnosis/known_faults.h"
#include "conformance/generator/call_text.h"
#include "conformance/suite/registry.h"

#define ROOM (2 << 20)  // On each side of a tensor.

void karat_add_plain_call(GArray *all, karat_call call, const void *context) {
  karat_plain_call one = {call, .context = context};
  one.status = karat_expect(&one.call, true);
  g_array_append_val(all, one);
}

void karat_walk_typed_calls(const char *text, karat_visitor visit, void *context) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  karat_expand_braces(text, builder);
  g_auto(GStrv) texts = g_strv_builder_end(builder);
  for (char **each = texts; *each; each++) {
    karat_call call;
    const char *problem = karat_parse_call(karat_families(), *each, &call);
    if (problem) g_error("%s: %s", *each, problem);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    karat_sink_vary(
        &(karat_sink){karat_family_of(call.op), &(karat_choice){0}, visit, context, .seen = seen},
        &call);
  }
}

// Aligned and zeroed, like fresh memory from an allocator, and at a new address each time.
static void *ordinary_memory(size_t size) {
  char *room = mmap(NULL, size + 2 * (size_t)ROOM, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  g_assert(room != MAP_FAILED);
  return room + ROOM;
}

static bool passes(const karat_port *port, const karat_plain_call *one, karat_acceptor accepts) {
  const karat_op_info *op = &karat_ops[one->call.op];
  const karat_kernel *kernel = &port->kernels[one->call.op];
  karat_call call = one->call;
  if (kernel->plan(&call) != KARAT_OK) return false;
  call.threads = 4;
  for (int i = 0; i < op->input_count; i++) {
    karat_tensor *input = karat_input(&call, i);
    const size_t size = karat_byte_count(input);
    input->data =
        karat_has_input(&call, i) ? memcpy(ordinary_memory(size), input->data, size) : NULL;
  }
  for (int i = 0; i < op->output_count; i++)
    call.outputs[i].data = ordinary_memory(karat_byte_count(&one->call.outputs[i]));
  if (kernel->scratch_bytes) call.scratch.data = ordinary_memory(0);

  if (call.view >= 0) call.outputs[0].data = (char *)call.inputs[0].data + call.view;
  const karat_status status = call.view >= 0 ? KARAT_OK : kernel->run(&call);
  if (status != KARAT_OK || one->status != KARAT_OK) return status == one->status;
  for (int i = 0; i < op->output_count; i++) {
    if (!karat_lists_equal(&one->call.outputs[i].shape, &call.outputs[i].shape)) return false;
  }
  return accepts(kernel, one, &call);
}

// Going by the operation and type alone, since the rest of a glob is about the suite's own ids.
static bool concerns(char **globs, const karat_call *call) {
  g_autofree char *own = g_strjoin("/", karat_ops[call->op].name, karat_type_name_of(call), NULL);
  for (char **glob = globs; *glob; glob++) {
    g_auto(GStrv) parts = g_strsplit(*glob, "/", 3);
    g_autofree char *head = g_strjoin("/", parts[0], parts[1], NULL);
    if (g_pattern_match_simple(head, own)) return true;
  }
  return false;
}

static bool passes_all(const karat_change *change, const GArray *all, karat_acceptor accepts) {
  g_setenv("KARAT_PLANTED", change->name, true);
  g_autofree char *path = karat_resource("conformance/planted/libplanted.so");
  const karat_port *(*get_port)(void);
  *(void **)&get_port = dlsym(dlopen(path, RTLD_NOW | RTLD_LOCAL), "karat_get_port");
  const karat_port *port = get_port();
  g_auto(GStrv) globs = karat_globs_of(change);
  for (guint i = 0; i < all->len; i++) {
    const karat_plain_call *one = &g_array_index(all, karat_plain_call, i);
    if (concerns(globs, &one->call) && !passes(port, one, accepts)) return false;
  }
  return true;
}

// In a process of its own, so that a crash is a failure.
bool karat_fails_plain_calls(const karat_change *change, const GArray *all,
                             karat_acceptor accepts) {
  const pid_t child = fork();
  if (child == 0) _exit(!passes_all(change, all, accepts));
  int status = 0;
  const pid_t ended = child < 0 ? child : waitpid(child, &status, 0);
  g_assert_cmpint(ended, >, 0);
  return status != 0;
}
