__flash = 0;
__flash_size = 4M;
board_ram = 0x20000000;
INCLUDE stack.ld
