/* What all boards share: the line to the host, and what the C library leaves to the system.
 * LOCKSTEP_BAUD is 0 for semihosting. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "board.h"

enum { SYS_OPEN = 1, SYS_WRITE = 5, SYS_READ = 6, SYS_EXIT_EXTENDED = 0x20 };
enum { FOR_READING = 0, FOR_WRITING = 4, APPLICATION_EXIT = 0x20026 };

void (*board_on_fault)(const char* cause, uintptr_t pc, uintptr_t address);
static uintptr_t input, output;

/* Semihosting returns how many bytes it has left undone. */
static size_t transfer(uintptr_t operation, uintptr_t file, const uint8_t* bytes, size_t count) {
  const uintptr_t arguments[] = {file, (uintptr_t)bytes, count};
  const uintptr_t left = board_semihost(operation, arguments);
  return left < count ? count - left : 0;
}

size_t board_read(uint8_t* bytes, size_t most) {
  if (!LOCKSTEP_BAUD) return transfer(SYS_READ, input, bytes, most);
  bytes[0] = board_receive();
  return 1;
}

void board_write(const uint8_t* bytes, size_t count) {
  if (!LOCKSTEP_BAUD) transfer(SYS_WRITE, output, bytes, count);
  for (size_t at = 0; LOCKSTEP_BAUD && at < count; ++at) board_send(bytes[at]);
}

static int print(char letter, FILE* stream) {
  (void)stream;
  board_write((const uint8_t*)&letter, 1);
  return (uint8_t)letter;
}

static FILE console = FDEV_SETUP_STREAM(print, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdin = &console, *const stdout = &console, *const stderr = &console;

static void stop(int code) {
  const uintptr_t arguments[] = {APPLICATION_EXIT, (uintptr_t)code};
  if (board_is_emulated()) board_semihost(SYS_EXIT_EXTENDED, arguments);
  for (;;) {
  }
}

void board_fault(const char* cause, uintptr_t pc, uintptr_t address, uintptr_t stack) {
  const uintptr_t guard = (uintptr_t)board_stack_guard, limit = (uintptr_t)board_stack_limit;
  if (stack < limit || (address >= guard && address < limit)) {
    cause = "a stack overflow";
    address = 0;
  }
  if (!board_on_fault) {
    printf("FAILED: %s, at pc 0x%lx\n", cause, (unsigned long)pc);
    stop(1);
  }
  board_on_fault(cause, pc, address);
  board_reset();
}

void _exit(int code) {
  if (board_on_fault) board_fault("a call of exit", 0, 0, UINTPTR_MAX);
  stop(code);
  __builtin_unreachable();
}

void abort(void) {
  board_fault("a call of abort", (uintptr_t)__builtin_return_address(0) - 2, 0, UINTPTR_MAX);
  __builtin_unreachable();
}

int main(void);
void __real___libc_init_array(void);

static void run_program(void) {
  __real___libc_init_array();
  stop(main());
}

__attribute__((noinline)) static void open_line_and_start(void) {
  if (LOCKSTEP_BAUD) {
    board_open_uart(LOCKSTEP_BAUD);
  } else {
    input = board_semihost(SYS_OPEN, (uintptr_t[]){(uintptr_t)":tt", FOR_READING, 3});
    output = board_semihost(SYS_OPEN, (uintptr_t[]){(uintptr_t)":tt", FOR_WRITING, 3});
  }
  board_start(run_program);
}

/* The linker has the C library call this in place of the constructors, so that a fault in those is
 * reported too. It never returns. */
void __wrap___libc_init_array(void) {
  board_switch_on();
  open_line_and_start();
}
