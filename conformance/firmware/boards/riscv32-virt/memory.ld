__flash = 0x80000000;
__flash_size = 4M;
board_ram = 0x80400000;
INCLUDE stack.ld
