// Lists the OpenCL devices, and marks the one that the port would take.
#include <stdio.h>
#include <stdlib.h>

#include "accelerated/opencl/survey.h"

static const char *yes_or_no(bool answer) { return answer ? "yes" : "no"; }

static void print_device(size_t number, const karat_opencl_device *device, bool chosen) {
  printf("%c %zu: %s\n", chosen ? '*' : ' ', number, device->name);
  if (device->unfit) {
    printf("     cannot be used: %s\n", device->unfit);
    return;
  }
  printf("     GPU: %s, f16: %s, f64: %s, f32 subnormals: %s\n", yes_or_no(device->gpu),
         yes_or_no(device->f16), yes_or_no(device->f64), yes_or_no(device->f32_subnormals));
}

static int complain(const char *reason) {
  (void)fprintf(stderr, "%s\n", reason);
  return 2;
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1) return complain("usage: [KARAT_OPENCL_DEVICE=NUMBER|NAME] devices");
  karat_opencl_devices devices;
  if (karat_opencl_list(&devices) != KARAT_OK) return complain(devices.note);
  const karat_opencl_device *chosen =
      karat_opencl_choose(&devices, getenv("KARAT_OPENCL_DEVICE"), devices.note);
  for (size_t i = 0; i < devices.count; i++)
    print_device(i, &devices.at[i], chosen && chosen == &devices.at[i]);
  const int status = chosen ? 0 : complain(devices.note);
  free(devices.at);
  return status;
}
