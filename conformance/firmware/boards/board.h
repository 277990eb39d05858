/* What a board supplies, and what it may call. `lockstep firmware` links it with start.c. */
#ifndef LOCKSTEP_BOARD_H_
#define LOCKSTEP_BOARD_H_

#include "lockstep_runner.h"

/* From memory.ld. The guard lies below the stack, and its size is a power of two. */
extern uint8_t board_stack_guard[], board_stack_limit[], board_stack_top[];

/* Of the processor. */
/* Comes first: switches on the floating-point and vector units, which any code may use. */
void board_switch_on(void);
/* Guards the stack, installs the fault handler, and calls the function on that stack. */
void board_start(void (*function)(void));
void board_reset(void);
int board_is_emulated(void);
uint32_t board_ticks(void);       /* since the last call: cycles, or under qemu any steady unit */
void board_spin(uint32_t rounds); /* of two instructions each */
void board_guard(int index, const void* start);
extern const int board_guard_count;
uintptr_t board_semihost(uintptr_t operation, const void* arguments);

/* Of the board. */
void board_open_uart(uint32_t baud);
uint8_t board_receive(void);
void board_send(uint8_t byte);

/* Of start.c. */
size_t board_read(uint8_t* bytes, size_t most);
void board_write(const uint8_t* bytes, size_t count);
/* If it is set, it is told of a fault, and the board is then reset. Otherwise the program ends. */
extern void (*board_on_fault)(const char* cause, uintptr_t pc, uintptr_t address);
void board_fault(const char* cause, uintptr_t pc, uintptr_t address, uintptr_t stack);

#endif /* LOCKSTEP_BOARD_H_ */
