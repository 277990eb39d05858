/* The processor's part of a board with a Cortex-M and Arm's own UART. Its board.c defines UART,
 * CLOCK_HZ and IS_ARMV8, and includes this. */
#include "board.h"

#define AT(address) (*(volatile uint32_t*)(address))
#define SYST_CSR AT(0xe000e010)
#define SYST_RVR AT(0xe000e014)
#define SYST_CVR AT(0xe000e018)
#define AIRCR AT(0xe000ed0c)
#define CCR AT(0xe000ed14)
#define CFSR AT(0xe000ed28)
#define MMFAR AT(0xe000ed34)
#define BFAR AT(0xe000ed38)
#define CPACR AT(0xe000ed88)
#define MPU_CTRL AT(0xe000ed94)
#define MPU_RNR AT(0xe000ed98)
#define MPU_RBAR AT(0xe000ed9c)
#define MPU_RASR_OR_RLAR AT(0xe000eda0)
#define MPU_MAIR0 AT(0xe000edc0)
#define DEMCR AT(0xe000edfc)
#define FPCCR AT(0xe000ef34)
#define DWT_CTRL AT(0xe0001000)
#define DWT_CYCCNT AT(0xe0001004)

enum { SYSTICK_MASK = 0xffffff };

static int emulated;

/* A size of 0 turns the region off. */
static void set_region(int region, uintptr_t start, uint32_t size) {
  MPU_RNR = region;
  MPU_RASR_OR_RLAR = 0;
  if (size > 0) {
    MPU_RBAR = start | (IS_ARMV8) << 1; /* there, open to all */
    MPU_RASR_OR_RLAR = 1 | (IS_ARMV8 ? start + size - 32 : (__builtin_ctz(size) - 1u) << 1);
  }
  __asm__ volatile("dsb\nisb" ::: "memory");
}

/* ARMv8-M has no region that forbids all access, but it faults where two overlap. So there the
 * first is all of the RAM, and the stack's guard the second. */
const int board_guard_count = IS_ARMV8 ? 14 : 7;

void board_guard(int index, const void* start) {
  set_region(index + 1 + (IS_ARMV8), (uintptr_t)start, start ? LOCKSTEP_GUARD_BYTES : 0);
}

/* Every fault ends here, on the main stack and with the MPU off. */
void arm_hardfault_isr(void) {
  const uint32_t status = CFSR;
  const uint32_t* frame;
  __asm__ volatile("mrs %0, psp" : "=r"(frame));
  const int stacked = !(status & (1 << 4 | 1 << 12));
  const char* const cause = status & 1 << 24   ? "an unaligned access"
                            : status & 1 << 25 ? "a division by zero"
                            : status >> 16     ? "an undefined instruction"
                            : status           ? "an access"
                                               : "a hard fault";
  board_fault(cause, stacked ? frame[6] : 0,
              status & 1 << 7    ? MMFAR
              : status & 1 << 15 ? BFAR
                                 : 0,
              (uintptr_t)frame);
}

void board_switch_on(void) {
  CPACR |= 0xf << 20;           /* floats and Helium */
  if (IS_ARMV8) CCR |= 1 << 19; /* loops with no overhead */
  __asm__ volatile("dsb\nisb" ::: "memory");
}

void board_start(void (*function)(void)) {
  DEMCR |= 1 << 24;
  DWT_CTRL |= 1;
  board_spin(10);
  emulated = DWT_CYCCNT == 0; /* qemu has no cycle counter */
  SYST_RVR = SYSTICK_MASK;
  SYST_CSR = 5;
  FPCCR &= ~(1u << 30); /* saved lazily, its registers would go to a stack that has overflowed */
  const uintptr_t ram = (uintptr_t)board_stack_guard;
  if (IS_ARMV8) {
    MPU_MAIR0 = 0xff; /* ordinary memory */
    set_region(0, ram, 4 << 20);
  }
  set_region(IS_ARMV8, ram, board_stack_limit - board_stack_guard);
  MPU_CTRL = 5; /* on, over the default map */
  __asm__ volatile("msr psp, %0\nmsr control, %2\nisb\nblx %1"
                   :
                   : "r"(board_stack_top), "r"(function), "r"(2) /* that stack */
                   : "memory");
}

void board_reset(void) {
  AIRCR = 0x05fa0004;
  for (;;) {
  }
}

int board_is_emulated(void) { return emulated; }

uint32_t board_ticks(void) {
  const uint32_t ticks = emulated ? -SYST_CVR & SYSTICK_MASK : DWT_CYCCNT;
  SYST_CVR = DWT_CYCCNT = 0;
  return ticks;
}

void board_spin(uint32_t rounds) {
  __asm__ volatile(".syntax unified\n1: subs %0, #1\nbne 1b" : "+l"(rounds)::"cc");
}

uintptr_t board_semihost(uintptr_t operation, const void* arguments) {
  register uintptr_t r0 __asm__("r0") = operation;
  register const void* r1 __asm__("r1") = arguments;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

enum { UART_DATA = 0, UART_STATE = 4, UART_CONTROL = 8, UART_DIVIDER = 16 };

void board_open_uart(uint32_t baud) {
  AT(UART + UART_DIVIDER) = (CLOCK_HZ + baud / 2) / baud;
  AT(UART + UART_CONTROL) = 3;
}

uint8_t board_receive(void) {
  while (!(AT(UART + UART_STATE) & 2)) {
  }
  return (uint8_t)AT(UART + UART_DATA);
}

void board_send(uint8_t byte) {
  while (AT(UART + UART_STATE) & 1) {
  }
  AT(UART + UART_DATA) = byte;
}
