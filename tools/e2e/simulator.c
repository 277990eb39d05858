/* All that a vendor has to write around the runner. $ARENA is its size. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lockstep_runner.h"

static size_t receive(uint8_t* bytes, size_t most) {
  const ssize_t count = read(STDIN_FILENO, bytes, most);
  return count > 0 ? (size_t)count : 0;
}

static void send(const uint8_t* bytes, size_t count) {
  fwrite(bytes, 1, count, stdout);
  fflush(stdout);
}

int main(void) {
  const size_t size = getenv("ARENA") ? (size_t)atoi(getenv("ARENA")) : 16384;
  const lockstep_device device = {receive, send, malloc(size), size};
  puts("Simulator 1.0 is booting, and says so at some length");
  lockstep_serve(&device, lockstep_get_port());
  free(device.arena);
  return 0;
}
