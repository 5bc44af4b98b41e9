#include "conformance/driver/connection.h"

#include <inttypes.h>
#include <string.h>

#include "conformance/base/interrupt.h"

#define SECONDS_TO_END 5
#define MOST_IMAGE_CHUNKS 131072  // 4 GiB.

double karat_time_to_start(double timeout) { return 6 * timeout + 5; }

char *karat_connection_stop(karat_connection *connection, karat_transfer transfer) {
  g_autofree char *ending =
      karat_process_stop(&connection->process, transfer == KARAT_CLOSED ? SECONDS_TO_END : 0);
  if (transfer == KARAT_LATE) return g_strdup("gave no answer in time");
  return transfer == KARAT_GARBLED ? g_strdup("sent something that is not Karat's wire format")
                                   : g_steal_pointer(&ending);
}

void karat_connection_send(karat_connection *connection, double seconds) {
  if (connection->frame.broken) g_error("out of memory");
  karat_process_send(&connection->process, connection->frame.data, connection->frame.size);
  karat_process_allow(&connection->process, seconds);
}

karat_transfer karat_connection_receive(karat_connection *connection, int64_t type,
                                        size_t element_bytes) {
  int64_t got = 0;
  const karat_transfer transfer = karat_process_receive(
      &connection->process, KARAT_FRAME_ALLOWANCE + element_bytes, &got, &connection->frame);
  if (transfer != KARAT_TRANSFERRED || got == type) return transfer;
  return got == KARAT_FRAME_FAULT ? KARAT_CLOSED : KARAT_GARBLED;
}

static bool fail_to_start(karat_connection *connection, karat_transfer transfer, const char *when,
                          GError **error) {
  g_autofree char *ending = karat_connection_stop(connection, transfer);
  g_autofree char *taken = karat_printing_take(&connection->process.printed);
  const char *printed = taken ? g_strstrip(taken) : "";
  if (karat_is_interrupted()) return KARAT_INTERRUPTED(error);
  return KARAT_FAIL(error, "the worker %s %s%s%.*s", ending, when, printed[0] ? ": " : "",
                    (int)strcspn(printed, "\n"), printed);
}

bool karat_connection_start(karat_connection *connection, karat_port_info *port, GError **error) {
  if (!karat_process_start(&connection->process, connection->command, error)) return false;
  karat_process_allow(&connection->process, karat_time_to_start(connection->timeout));
  karat_transfer transfer = karat_connection_receive(connection, KARAT_FRAME_GREETING, 0);
  if (transfer != KARAT_TRANSFERRED)
    return fail_to_start(connection, transfer, "as it started", error);
  const int64_t version = karat_get_int(&connection->frame);
  if (version != KARAT_WIRE_VERSION) {
    return KARAT_FAIL(error,
                      "the worker has wire version %" PRId64 ", and this Karat needs version %d",
                      version, KARAT_WIRE_VERSION);
  }

  karat_begin_frame(&connection->frame, KARAT_FRAME_START);
  karat_put_int(&connection->frame, connection->has_launcher);
  karat_put_user_ops(&connection->frame);
  karat_end_frame(&connection->frame);
  karat_connection_send(connection, karat_time_to_start(connection->timeout));
  transfer = karat_connection_receive(connection, KARAT_FRAME_PORT, 0);
  if (transfer == KARAT_TRANSFERRED && !karat_get_port_info(&connection->frame, port))
    transfer = KARAT_GARBLED;
  if (transfer != KARAT_TRANSFERRED)
    return fail_to_start(connection, transfer, "as it loaded the port", error);
  connection->watched = connection->has_launcher && port->watched;
  connection->one_thread = port->one_thread;
  port->device.emulated |= connection->emulated;
  // What a port prints as it loads belongs to no case.
  karat_process_drain(&connection->process);
  g_free(karat_printing_take(&connection->process.printed));
  if (port->state == KARAT_PORT_UNAVAILABLE)
    return KARAT_UNAVAILABLE(error, "%s",
                             port->device.note[0] ? port->device.note : "its `open` failed");
  return port->state == KARAT_PORT_READY || KARAT_FAIL(error, "%s", port->device.note);
}

char *karat_connection_digest(karat_connection *connection) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  karat_begin_frame(&connection->frame, KARAT_FRAME_IMAGE);
  karat_connection_send(connection, connection->timeout);
  for (int chunks = 0; chunks < MOST_IMAGE_CHUNKS; chunks++) {
    if (karat_connection_receive(connection, KARAT_FRAME_IMAGE, 0) != KARAT_TRANSFERRED) break;
    karat_tensor chunk;
    karat_get_tensor(&connection->frame, &chunk);
    if (!karat_bytes_done(&connection->frame) || !chunk.data) break;
    if (karat_byte_count(&chunk) == 0) return chunks ? g_strdup(g_checksum_get_string(sum)) : NULL;
    g_checksum_update(sum, chunk.data, (gssize)karat_byte_count(&chunk));
    karat_process_allow(&connection->process, connection->timeout);
  }
  g_free(karat_connection_stop(connection, KARAT_LATE));
  return NULL;
}
