/* The compiler plugin of the NPU in test_npu.h. With -DBUG, it moves a constant operand to the
 * second place, which is harmless but for SUB. */
#include <stdlib.h>
#include <string.h>

#include "test_npu.h"

#ifndef BUG
#define BUG 0
#endif

enum { NPU = 4, MAX_COUNT = 1 << 24 };

typedef struct {
  int (*count)(Handle, size_t*);
  int (*at)(Handle, size_t, Handle*);
} List;

typedef int (*Option)(Handle, uint32_t*);

static const struct {
  TableHeader header;
  List graphs, operators, graph_inputs, graph_outputs;
  Option code;
  void* slot_10;
  List inputs, outputs;
  void* slots_15_to_17[3];
  int (*type)(Handle, Type*);
  void* slots_19_to_25[7];
  int (*weights)(Handle, Handle*);
  void* slot_27;
  int (*bytes)(Handle, const void**, size_t*);
  void* slots_29_to_32[4];
  int (*take)(Handle, Handle, size_t);
  void* slots_34_to_43[10];
  Option sub_activation;
  void* slots_45_to_62[18];
  Option add_activation, mul_activation, div_activation, fc_activation, fc_weights_format;
}* litert;

/* Returns NULL past the end. */
static Handle item(List list, Handle owner, size_t position) {
  Handle found;
  return list.at(owner, position, &found) == OK ? found : NULL;
}

static int option(Option get, Handle op) {
  uint32_t value = 0;
  get(op, &value);
  return value;
}

static Type type_of(Handle tensor) {
  Type type = {0};
  litert->type(tensor, &type);
  return type;
}

/* Returns NULL unless it is a constant. */
static const void* values_of(Handle tensor) {
  Handle weights;
  const void* values;
  size_t size = 0;
  if (litert->weights(tensor, &weights) == OK) litert->bytes(weights, &values, &size);
  return size ? values : NULL;
}

static int fits(Handle tensor) {
  const Type type = type_of(tensor);
  double count = 1;
  for (int axis = 0; axis < type.rank; ++axis) count *= type.sizes[axis] > 0 ? type.sizes[axis] : 0;
  return type.element == FLOAT32 && count > 0 && count <= MAX_COUNT;
}

static int count_in(Handle tensor) {
  const Type type = type_of(tensor);
  return count_of(&type);
}

static int size_from_right(Handle tensor, int axis) {
  const Type type = type_of(tensor);
  return axis < type.rank ? type.sizes[type.rank - 1 - axis] : 1;
}

/* The stored shapes may be stale or invalid, and nothing infers them anew. */
static int broadcasts(Handle a, Handle b, Handle y) {
  for (int axis = 0; axis < MAX_RANK; ++axis) {
    const int left = size_from_right(a, axis), right = size_from_right(b, axis);
    const int size = size_from_right(y, axis);
    if (size != (left == 1 ? right : left) || (right != 1 && right != size)) return 0;
  }
  return fits(a) && fits(b) &&
         type_of(y).rank == type_of(type_of(a).rank > type_of(b).rank ? a : b).rank;
}

static int multiplies(Handle x, Handle w, Handle bias, Handle y) {
  const int cells = size_from_right(w, 1), depth = size_from_right(w, 0);
  return fits(x) && fits(w) && type_of(w).rank == 2 && size_from_right(y, 0) == cells &&
         count_in(x) == (int64_t)count_in(y) / cells * depth &&
         (!bias || (fits(bias) && count_in(bias) == cells));
}

static int can_take(Handle op) {
  const Handle a = item(litert->inputs, op, 0), b = item(litert->inputs, op, 1);
  const Handle y = item(litert->outputs, op, 0);
  if (!fits(y)) return 0;
  switch (option(litert->code, op)) {
    case ADD:
      return broadcasts(a, b, y) && !option(litert->add_activation, op);
    case SUB:
      return broadcasts(a, b, y) && !option(litert->sub_activation, op);
    case MUL:
      return broadcasts(a, b, y) && !option(litert->mul_activation, op);
    case FULLY_CONNECTED:
      return multiplies(a, b, item(litert->inputs, op, 2), y) &&
             !option(litert->fc_activation, op) && !option(litert->fc_weights_format, op);
    case LOGISTIC:
    case TANH:
      return broadcasts(a, a, y);
    case RESHAPE:
      return fits(a) && count_in(a) == count_in(y) && (!b || values_of(b));
    case SPLIT:
      return values_of(a) && fits(b);
  }
  return 0;
}

static int partition(Handle, const char*, Handle graph, Handle taken) {
  Handle op;
  for (int at = 0; (op = item(litert->operators, graph, at)); ++at) {
    if (can_take(op)) litert->take(taken, op, 0);
  }
  return OK;
}

typedef struct {
  char* bytes;
  size_t size;
} Bytes;

/* Appends zeros if there is no data. */
static void append(Bytes* to, const void* data, size_t size) {
  to->bytes = realloc(to->bytes, to->size + size);
  data ? memcpy(to->bytes + to->size, data, size) : memset(to->bytes + to->size, 0, size);
  to->size += size;
}

typedef struct {
  Bytes code, memory, places;
} Assembly;

typedef struct {
  Handle tensor;
  Operand operand;
} Place;

/* Gives a tensor memory when it is first used. */
static Operand place(Assembly* assembly, Handle tensor) {
  if (!tensor) return (Operand){0};
  const Place* places = (const Place*)assembly->places.bytes;
  for (size_t at = 0; at < assembly->places.size / sizeof *places; ++at) {
    if (places[at].tensor == tensor) return places[at].operand;
  }
  const Place added = {tensor, {type_of(tensor), assembly->memory.size / sizeof(float)}};
  append(&assembly->places, &added, sizeof added);
  append(&assembly->memory, values_of(tensor), count_of(&added.operand.type) * sizeof(float));
  return added.operand;
}

static void emit(Assembly* assembly, Instruction instruction) {
  append(&assembly->code, &instruction, sizeof instruction);
}

/* One instruction for each output. */
static void translate(Assembly* assembly, Handle op) {
  Instruction next = {.code = option(litert->code, op)};
  Handle a = item(litert->inputs, op, 0), b = item(litert->inputs, op, 1), y;
  if (next.code == SPLIT) {
    memcpy(&next.axis, values_of(a), sizeof next.axis);
    if (next.axis < 0) next.axis += type_of(b).rank;
    a = b;
  }
  const int swaps =
      BUG && (next.code == ADD || next.code == MUL || next.code == SUB) && values_of(a);
  next.a = place(assembly, swaps ? b : a);
  if (next.code != RESHAPE) next.b = place(assembly, swaps ? a : b);
  next.bias = place(assembly, item(litert->inputs, op, 2));
  for (; (y = item(litert->outputs, op, next.position)); ++next.position) {
    next.y = place(assembly, y);
    emit(assembly, next);
  }
}

static Bytes assemble(Handle graph) {
  Assembly assembly = {0};
  Handle next;
  for (int at = 0; (next = item(litert->graph_inputs, graph, at)); ++at)
    emit(&assembly, (Instruction){LOAD, at, .y = place(&assembly, next)});
  for (int at = 0; (next = item(litert->operators, graph, at)); ++at) translate(&assembly, next);
  for (int at = 0; (next = item(litert->graph_outputs, graph, at)); ++at)
    emit(&assembly, (Instruction){STORE, at, .y = place(&assembly, next)});

  const Program program = {assembly.code.size / sizeof(Instruction),
                           assembly.memory.size / sizeof(float)};
  Bytes all = {0};
  append(&all, &program, sizeof program);
  append(&all, assembly.code.bytes, assembly.code.size);
  append(&all, assembly.memory.bytes, assembly.memory.size);
  free(assembly.code.bytes), free(assembly.memory.bytes), free(assembly.places.bytes);
  return all;
}

typedef struct {
  size_t count;
  Bytes programs[];
} Result;

static int compile(Handle, const char*, Handle model, Result** result) {
  size_t count;
  litert->graphs.count(model, &count);
  *result = malloc(sizeof(Result) + count * sizeof(Bytes));
  (*result)->count = count;
  for (size_t at = 0; at < count; ++at)
    (*result)->programs[at] = assemble(item(litert->graphs, model, at));
  return OK;
}

static void free_result(Result* result) {
  for (size_t at = 0; at < result->count; ++at) free(result->programs[at].bytes);
  free(result);
}

static int byte_code(Result* result, size_t at, const void** bytes, size_t* size) {
  *bytes = result->programs[at].bytes, *size = result->programs[at].size;
  return OK;
}

static int count_programs(Result* result, size_t* count) { return *count = result->count, OK; }

static int entry_point(Result*, size_t call, const void** name, size_t* size, size_t* program) {
  *name = "main", *size = strlen("main"), *program = call;
  return OK;
}

static int version(Version* version) { return *version = (Version){1, 0, 0}, OK; }
static const char* maker(void) { return "Lockstep"; }
static int hardware(Handle, int* kinds) { return *kinds = NPU, OK; }
static void destroy(Handle) {}

static int create(const void* functions, Handle* plugin, Handle, Handle) {
  litert = functions;
  *plugin = &litert; /* anything but NULL */
  return OK;
}

int LiteRtCompilerPluginQueryInterface(int which, Version, const void** found) {
  static const struct {
    TableHeader header;
    void* functions[14];
  } table = {{sizeof table, 1, 0, 0},
             {version, maker, create, destroy, hardware, NULL, NULL, partition, compile,
              free_result, byte_code, count_programs, entry_point, count_programs}};
  *found = &table;
  return which == 0 ? OK : UNSUPPORTED;
}
