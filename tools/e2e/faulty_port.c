/* int32 ADD without broadcasting or activation, and with the fault that $FAULT names. */
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lockstep_port.h"

static int fault(const char* name) {
  const char* const chosen = getenv("FAULT");
  return chosen && strcmp(chosen, name) == 0;
}

static lockstep_status query(const lockstep_op* op, lockstep_sizes* sizes) {
  if (fault("wants-a-gib")) sizes->scratch = 1 << 30;
  const int32_t count = op->add.y.count + op->sequence.y.count;
  if (fault("computes-nothing") || (fault("int32-and-empty") && count == 0)) return LOCKSTEP_OK;
  if (fault("only-empty")) return count == 0 ? LOCKSTEP_OK : LOCKSTEP_UNSUPPORTED;
  const int declines =
      fault("declines") || fault("declines-in-scope") || (fault("declines-most") && count != 1);
  return declines || op->mode != LOCKSTEP_ADD_INT32 ? LOCKSTEP_UNSUPPORTED : LOCKSTEP_OK;
}

static void misbehave(int32_t count) {
  static volatile int forever = 1;
  if (fault("prints")) {
    puts("a line on stdout");
    fflush(stdout);
    (void)getchar();
  }
  if (fault("aborts") || (fault("aborts-on-7") && count == 7)) {
    printf("last words \033[31m\n");
    abort();
  }
  volatile int32_t tile[16] = {INT32_MAX}, *volatile first = tile;
  if (fault("overflows") && count == 17) tile[0] += count;
  if (fault("reads-past-its-stack") && count == 17) (void)first[count - 1];
  if (fault("exits")) exit(0);
  if (fault("is-killed")) raise(SIGKILL); /* as the system does when it has no memory left */
  if (fault("rounds-upward")) fesetround(FE_UPWARD);
  /* The worker moves its end of the host's pipe to the second free descriptor. */
  if (fault("garbles-on-7") && count == 7 && write(4, "this is no message", 18) < 0) abort();
  if (fault("hangs") || (fault("hangs-on-7") && count == 7)) {
    FILE* const pid_file = getenv("PID_FILE") ? fopen(getenv("PID_FILE"), "w") : NULL;
    if (pid_file) fprintf(pid_file, "%d\n", (int)getpid()), fclose(pid_file);
    while (forever) continue;
  }
}

/* What lies on the stack, $DEPTH bytes down. */
__attribute__((noinline)) static uint32_t never_set(void) {
  volatile uint32_t work[1 + atoi(getenv("DEPTH")) / 4];
  work[sizeof work / sizeof *work - 1] = 0;
  return work[0]; /* NOLINT(clang-analyzer-core.uninitialized.UndefReturn) */
}

static lockstep_status invoke(const lockstep_op* op, void* persistent, void* scratch,
                              const char** path) {
  (void)persistent, (void)scratch;
  if (getenv("LABEL")) *path = getenv("LABEL");
  volatile uint32_t *const a = op->add.a.data, *const b = op->add.b.data, *const y = op->add.y.data;
  const int32_t count = op->add.y.count;
  if (fault("computes-nothing")) return LOCKSTEP_OK;
  misbehave(count);
  for (int32_t i = 0; i < count - fault("leaves-unwritten"); ++i) y[i] = a[i] + b[i];
  if (fault("unset") && count > 0) y[0] += never_set();
  if (fault("reads-past") || fault("declares-overread")) (void)a[count];
  if (fault("writes-past")) y[count] = 0;
  if (fault("changes-input")) ++a[1];
  if (fault("wrong") || fault("garbles-on-7")) ++y[2];
  return fault("fails") ? LOCKSTEP_ERROR : LOCKSTEP_OK;
}

/* Changes the last callee-saved register of each kind, and returns LOCKSTEP_OK. */
__attribute__((naked)) static lockstep_status clobber(const lockstep_op* op, void* persistent) {
#if defined(__x86_64__)
  __asm__("inc %r15; xor %eax, %eax; ret");
#elif defined(__aarch64__)
  __asm__("mov x28, 1; fmov d15, xzr; mov w0, 0; ret");
#elif defined(__arm__)
  __asm__("mov r11, #1; mov r0, #0; vmov d15, r0, r0; bx lr");
#else
  __asm__("li s11, 1; fmv.d.x fs11, zero; li a0, 0; ret");
#endif
}

const lockstep_port* lockstep_get_port(void) {
  static lockstep_port port = {.query = query, .invoke = invoke};
  port.version = fault("from-the-future") ? 99 : LOCKSTEP_PORT_VERSION;
  if (fault("rounds-upward-at-load")) fesetround(FE_UPWARD);
  if (fault("sets-the-usual-mode-at-load")) fesetenv(FE_DFL_ENV);
  if (fault("prints")) puts("hello from the port");
  if (fault("declines-in-scope")) port.scope = "add int32";
  if (getenv("SCOPE")) port.scope = getenv("SCOPE");
  if (fault("bad-scope")) port.scope = "add int33";
  if (fault("declares-overread")) port.overread = 4;
  if (fault("clobbers")) port.prepare = clobber;
  return fault("wrong-processor") ? NULL : &port;
}
