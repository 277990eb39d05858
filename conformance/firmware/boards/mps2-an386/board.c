#define UART 0x40004000
#define CLOCK_HZ 25000000
#define IS_ARMV8 0

#include "cortex_m.h"
