/* Runs a port on a device with no operating system. See docs/devices.md.
 *
 * Plain C99 with no heap. Of the C library it uses only memcpy, memset and strlen.
 */
#ifndef LOCKSTEP_RUNNER_H_
#define LOCKSTEP_RUNNER_H_

#include "lockstep_port.h"

#define LOCKSTEP_GUARD_BYTES 32

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lockstep_device {
  /* Waits for at least one byte, and returns how many it has stored. 0 ends lockstep_serve. */
  size_t (*read)(uint8_t* bytes, size_t most);
  void (*write)(const uint8_t* bytes, size_t count);
  /* For a case's tensors and the port's own memory. 16 KiB hold most of the gate's cases. */
  void* arena;
  size_t arena_size;

  /* All that follows may be left 0. */
  const char* name;
  const char* build_id; /* of the whole firmware, for certificates */
  int32_t emulated;
  /* The lowest address of the stack that calls lockstep_serve, to measure its use. */
  void* stack_limit;
  /* The cycles since it was last called; in an emulator, the instructions. */
  uint32_t (*lap)(void);
  /* Makes LOCKSTEP_GUARD_BYTES trap from `start`, which is aligned to as many. NULL lifts it. */
  void (*guard)(int index, const void* start);
  int32_t guard_count;
} lockstep_device;

/* Answers the host. The device must outlive the call. */
void lockstep_serve(const lockstep_device* device, const lockstep_port* port);

/* For a fault handler, which needs a stack of its own. It returns once the host knows, and the
 * handler should then reset the device. `pc` and `address` are 0 if they are not known. */
void lockstep_report_fault(const char* cause, uintptr_t pc, uintptr_t address);

#ifdef __cplusplus
}
#endif

#endif /* LOCKSTEP_RUNNER_H_ */
