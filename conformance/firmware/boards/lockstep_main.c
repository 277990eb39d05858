/* Serves the host. A source of the same name, as in an exported suite, takes this one's place. */
#include "board.h"

enum { SPIN_ROUNDS = 100000, HASH_LETTERS = 64 };

static uint8_t arena[LOCKSTEP_ARENA];
/* It tells `firmware:` the board. `lockstep firmware` writes a SHA-256 over its end. */
static const volatile char note[] = LOCKSTEP_NOTE;
static uint32_t ticks_of_spin;

static uint32_t time_spin(uint32_t rounds) {
  board_ticks();
  board_spin(rounds);
  return board_ticks();
}

/* An emulator's clock follows the instructions only under -icount, and then it is this steady. */
static int calibrate(void) {
  ticks_of_spin = time_spin(2 * SPIN_ROUNDS) - time_spin(SPIN_ROUNDS);
  for (int times = 2; times < 5; ++times) {
    const uint32_t again = time_spin((times + 1) * SPIN_ROUNDS) - time_spin(times * SPIN_ROUNDS);
    if (again + 2 - ticks_of_spin > 4) return 0;
  }
  return ticks_of_spin > 0;
}

static uint32_t instructions(void) {
  return (uint32_t)((uint64_t)board_ticks() * 2 * SPIN_ROUNDS / ticks_of_spin);
}

int main(void) {
  const int emulated = board_is_emulated();
  const lockstep_device device = {
      .read = board_read,
      .write = board_write,
      .arena = arena,
      .arena_size = sizeof arena,
      .name = LOCKSTEP_BOARD,
      .build_id = (const char*)note + sizeof note - 1 - HASH_LETTERS,
      .emulated = emulated,
      .stack_limit = board_stack_limit,
      .lap = !emulated     ? board_ticks
             : calibrate() ? instructions
                           : NULL,
      .guard = board_guard,
      .guard_count = board_guard_count,
  };
  const lockstep_port* const port = lockstep_get_port();
  board_on_fault = lockstep_report_fault;
  lockstep_serve(&device, port);
  return 0;
}
