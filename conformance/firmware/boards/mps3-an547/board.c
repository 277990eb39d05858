#define UART 0x49303000
#define CLOCK_HZ 25000000
#define IS_ARMV8 1

#include "cortex_m.h"
