/* Runs one case's program on a port, wherever that comes from: a link, or the flash. */
#ifndef LOCKSTEP_CASE_H_
#define LOCKSTEP_CASE_H_

#include "lockstep_runner.h"
#include "lockstep_wire.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lockstep_io {
  /* Stores the program's next bytes. Returns 0 if there are not that many. */
  int (*take)(void* bytes, size_t count);
  /* Gets each result of each pass, with LOCKSTEP_VALUE, LOCKSTEP_SAME or LOCKSTEP_HIDDEN. */
  void (*give)(int entry, const uint8_t* bytes, size_t count);
} lockstep_io;

typedef struct lockstep_outcome {
  lockstep_report report;
  const char* paths[LOCKSTEP_MAX_PATHS];
} lockstep_outcome;

/* Safe on any program, as far as the port is safe on the operator that it describes. */
const lockstep_outcome* lockstep_run_case(const lockstep_device* device, const lockstep_port* port,
                                          const lockstep_io* io);

/* Ends the case in hand, from a fault handler. */
const lockstep_outcome* lockstep_fail_case(uintptr_t pc, uintptr_t address);

#ifdef __cplusplus
}
#endif

#endif /* LOCKSTEP_CASE_H_ */
