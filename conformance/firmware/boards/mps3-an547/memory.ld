__flash = 0;
__flash_size = 512K;
board_ram = 0x21000000;
INCLUDE stack.ld
