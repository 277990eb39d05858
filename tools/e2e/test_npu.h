/* An NPU for float32 graphs: what its compiler plugin and its dispatch library share. LiteRT's
 * wheel has no headers, so they declare as much of the interface of 2.4.1 as they need. */
#ifndef TOOLS_E2E_TEST_NPU_H_
#define TOOLS_E2E_TEST_NPU_H_

#include <stdint.h>

enum { OK = 0, UNSUPPORTED = 5, FLOAT32 = 1, MAX_RANK = 8 };

typedef void* Handle;

typedef struct {
  int major, minor, patch;
} Version;

/* It starts each table of functions. */
typedef struct {
  uint16_t bytes, major, minor, unused;
} TableHeader;

typedef struct {
  int element;
  unsigned rank : 7;
  int sizes[MAX_RANK], strides[MAX_RANK];
} Type;

/* The byte code is a Program, then its instructions, then what its memory holds at the start.
 * Operators keep their numbers from the .tflite schema. */
enum { ADD = 0, FULLY_CONNECTED = 9, LOGISTIC = 14, MUL = 18, RESHAPE = 22, TANH = 28 };
enum { SUB = 41, SPLIT = 49, LOAD = -1, STORE = -2 };

typedef struct {
  Type type; /* all zeros if the operand is absent */
  int address;
} Operand;

typedef struct {
  int code;
  int position; /* of the graph's input or output, or of the part that SPLIT gives */
  int axis;
  Operand a, b, bias, y;
} Instruction;

typedef struct {
  int length, memory_size;
  Instruction instructions[];
} Program;

static inline int count_from(const Type* type, int axis) {
  int count = 1;
  for (; axis < type->rank; ++axis) count *= type->sizes[axis];
  return count;
}

static inline int count_of(const Type* type) { return count_from(type, 0); }

#endif
