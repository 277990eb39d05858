/* qemu's `virt`, with no firmware of its own. */
#include "board.h"

#define UART ((volatile uint8_t*)0x10000000)
#define FINISHER (*(volatile uint32_t*)0x100000)

#define WITH_CSRS(text) ".option push\n.option arch, +zicsr\n" text "\n.option pop"
#define SET(csr, value) __asm__ volatile(WITH_CSRS("csrw " #csr ", %0") : : "r"(value) : "memory")
#define GET(csr, into) __asm__ volatile(WITH_CSRS("csrr %0, " #csr) : "=r"(into))

enum { UART_STATUS = 5, RECEIVED = 1, CAN_SEND = 32, RESET = 0x7777 };
enum { VECTORS_ON = 1 << 9, FLOATS_ON = 1 << 13, AS_USER = 1 << 17 }; /* in mstatus */
/* Seven entries that allow nothing, each over a power of two of bytes, and one that allows all. */
enum { FIRST_FOUR = 0x18181818, LAST_FOUR = 0x1f181818 };

static uintptr_t region(const void* start, uintptr_t size) {
  return ((uintptr_t)start | (size / 2 - 1)) >> 2;
}

const int board_guard_count = 6;

void board_guard(int index, const void* start) {
  const uintptr_t address = region(start ? start : board_stack_guard, LOCKSTEP_GUARD_BYTES);
  if (index == 0) SET(pmpaddr0, address);
  if (index == 1) SET(pmpaddr1, address);
  if (index == 2) SET(pmpaddr2, address);
  if (index == 3) SET(pmpaddr3, address);
  if (index == 4) SET(pmpaddr4, address);
  if (index == 5) SET(pmpaddr5, address);
  __asm__ volatile("sfence.vma" ::: "memory");
}

void board_trapped(uintptr_t stack) {
  static const char* const causes[] = {
      "an unaligned jump", "a jump", "an undefined instruction", "a breakpoint",
      "an unaligned read", "a read", "an unaligned write",       "a write"};
  uintptr_t cause, pc, address;
  GET(mcause, cause);
  GET(mepc, pc);
  GET(mtval, address);
  board_fault(cause < 8 ? causes[cause] : "a trap", pc, cause == 2 || cause == 3 ? 0 : address,
              stack);
}

void board_trap(void);
__asm__(
    ".pushsection .text\n.balign 4\n.globl board_trap\nboard_trap: mv a0, sp\nla sp, __stack\nj "
    "board_trapped\n.popsection");

void board_switch_on(void) { SET(mstatus, VECTORS_ON | FLOATS_ON); }

/* Machine mode obeys only entries that are locked until a reset. So it accesses data as a user. */
void board_start(void (*function)(void)) {
  SET(mtvec, board_trap);
  for (int index = 0; index < board_guard_count; ++index) board_guard(index, NULL);
  SET(pmpaddr6, region(board_stack_guard, board_stack_limit - board_stack_guard));
  SET(pmpaddr7, UINTPTR_MAX);
  SET(pmpcfg0, FIRST_FOUR);
  SET(pmpcfg1, LAST_FOUR);
  SET(mstatus, VECTORS_ON | FLOATS_ON | AS_USER);
  __asm__ volatile("mv sp, %0\njr %1" : : "r"(board_stack_top), "r"(function) : "memory");
}

void board_reset(void) {
  FINISHER = RESET;
  for (;;) {
  }
}

int board_is_emulated(void) { return 1; }

uint32_t board_ticks(void) {
  static uint32_t last;
  const uint32_t before = last;
  GET(minstret, last);
  return last - before;
}

void board_spin(uint32_t rounds) {
  __asm__ volatile("1: addi %0, %0, -1\nbnez %0, 1b" : "+r"(rounds));
}

/* The three instructions must be uncompressed, and on one page. */
uintptr_t board_semihost(uintptr_t operation, const void* arguments) {
  register uintptr_t a0 __asm__("a0") = operation;
  register const void* a1 __asm__("a1") = arguments;
  __asm__ volatile(
      ".balign 16\n.option push\n.option norvc\nslli zero, zero, 31\nebreak\nsrai zero, zero, "
      "7\n.option pop"
      : "+r"(a0)
      : "r"(a1)
      : "memory");
  return a0;
}

void board_open_uart(uint32_t baud) { (void)baud; }

uint8_t board_receive(void) {
  while (!(UART[UART_STATUS] & RECEIVED)) {
  }
  return UART[0];
}

void board_send(uint8_t byte) {
  while (!(UART[UART_STATUS] & CAN_SEND)) {
  }
  UART[0] = byte;
}
