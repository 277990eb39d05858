/* The dispatch library of the NPU in test_npu.h: it interprets the byte code. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "test_npu.h"

enum { HOST_MEMORY = 1, FOR_READING = 0, FOR_WRITING = 1, SYNCHRONOUS = 1 };

static const struct {
  TableHeader header;
  int (*require)(int, const int*, size_t, int, const uint32_t*, Handle*);
  void* slots_2_to_27[26];
  int (*lock)(Handle, void**, int);
  int (*unlock)(Handle);
}* litert;

typedef struct {
  int file;
  const char* base;
  size_t offset, size;
} ByteCode;

typedef struct {
  Program* program;
  Handle *inputs, *outputs;
} Job;

/* The place in an operand that broadcasting reads for that place in y. */
static int source(const Type* operand, const Type* y, int index) {
  int at = 0, stride = 1;
  for (int from_right = 1; from_right <= operand->rank; ++from_right) {
    const int size = operand->sizes[operand->rank - from_right];
    at += index % size * stride;
    stride *= size;
    index /= y->sizes[y->rank - from_right];
  }
  return at;
}

static float fully_connected(const Instruction* op, const float* memory, int at) {
  const int cells = op->b.type.sizes[0], depth = op->b.type.sizes[1];
  const float* x = memory + op->a.address + at / cells * depth;
  const float* w = memory + op->b.address + at % cells * depth;
  float sum = 0;
  for (int k = 0; k < depth; ++k) sum += w[k] * x[k];
  return op->bias.type.element ? sum + memory[op->bias.address + at % cells] : sum;
}

static float element(const Instruction* op, const float* memory, int at) {
  const float *a = memory + op->a.address, *b = memory + op->b.address;
  switch (op->code) {
    case FULLY_CONNECTED:
      return fully_connected(op, memory, at);
    case LOGISTIC:
      return 1 / (1 + exp(-a[at]));
    case TANH:
      return tanh(a[at]);
    case RESHAPE:
      return a[at];
    case SPLIT: {
      const int part = count_from(&op->y.type, op->axis), whole = count_from(&op->a.type, op->axis);
      return a[at / part * whole + op->position * part + at % part];
    }
  }
  const float left = a[source(&op->a.type, &op->y.type, at)];
  const float right = b[source(&op->b.type, &op->y.type, at)];
  return op->code == ADD ? left + right : op->code == SUB ? left - right : left * right;
}

static int transfer(Handle buffer, int purpose, float* own, int count) {
  void* theirs;
  const int status = litert->lock(buffer, &theirs, purpose);
  if (status != OK) return status;
  if (purpose == FOR_READING) memcpy(own, theirs, count * sizeof *own);
  if (purpose == FOR_WRITING) memcpy(theirs, own, count * sizeof *own);
  return litert->unlock(buffer);
}

static int invoke(Job* job) {
  Instruction* end = job->program->instructions + job->program->length;
  float* memory = (float*)end;
  int status = OK;
  for (const Instruction* op = job->program->instructions; op < end && status == OK; ++op) {
    float* y = memory + op->y.address;
    const int count = count_of(&op->y.type);
    if (op->code == LOAD) {
      status = transfer(job->inputs[op->position], FOR_READING, y, count);
    } else if (op->code == STORE) {
      status = transfer(job->outputs[op->position], FOR_WRITING, y, count);
    } else {
      for (int at = 0; at < count; ++at) y[at] = element(op, memory, at);
    }
  }
  return status;
}

static int create_job(Handle, Handle, int, const ByteCode* code, const char*, int inputs,
                      int outputs, Job** job) {
  *job = malloc(sizeof(Job));
  **job = (Job){memcpy(malloc(code->size), code->base + code->offset, code->size),
                calloc(inputs, sizeof(Handle)), calloc(outputs, sizeof(Handle))};
  return OK;
}

static int free_job(Job* job) {
  free(job->program), free(job->inputs), free(job->outputs), free(job);
  return OK;
}

static int requirements(Job*, int, const Type* type, Handle* needs) {
  return litert->require(1, (int[]){HOST_MEMORY}, count_of(type) * sizeof(float), 0, NULL, needs);
}

static int initialize(const void* functions, Handle, Handle) { return litert = functions, OK; }
static int name(const char** text) { return *text = "Lockstep's test NPU", OK; }
static int capabilities(int* bits) { return *bits = SYNCHRONOUS, OK; }
static int open_device(Handle, Handle, Handle* device) { return *device = &litert, OK; }
static int register_buffer(Handle, Handle buffer, Handle* token) { return *token = buffer, OK; }
static int attach_input(Job* job, int at, Handle token) { return job->inputs[at] = token, OK; }
static int attach_output(Job* job, int at, Handle token) { return job->outputs[at] = token, OK; }
static int nothing(void) { return OK; }

int LiteRtDispatchQueryInterface(int which, Version, const void** found) {
  static const struct {
    TableHeader header;
    void *start[4], *device[2], *buffers[4], *job[2], *options, *attach[2], *detach[2], *invoke;
    void *metrics[5], *check_version;
  } table = {.header = {sizeof table, 1, 0, 0},
             .start = {initialize, name, name, capabilities},
             .device = {open_device, nothing},
             .buffers = {requirements, requirements, register_buffer, nothing},
             .job = {create_job, free_job},
             .options = nothing,
             .attach = {attach_input, attach_output},
             .detach = {nothing, nothing},
             .invoke = invoke,
             .check_version = nothing};
  *found = &table;
  return which == 0 ? OK : UNSUPPORTED;
}
