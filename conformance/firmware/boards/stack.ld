/* Divides 4 MiB at board_ram. The guard is wide, so that no large frame leaps it. */
board_stack_guard = board_ram;
board_stack_limit = board_stack_guard + 256K;
board_stack_top = board_stack_limit + board_stack_size;
__ram = board_stack_top;
__ram_size = board_ram + 4M - __ram;
__stack_size = 4K; /* for the start, and for the fault handler */
INCLUDE picolibc.ld
