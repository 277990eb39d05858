/* An external delegate with kernels for float32 ADD and the float single-step RNN. Its options:
 *   fault=tail|overrun|state|input   plants a bug
 *   takes=nothing|small              leaves every operator, or those with more than 8 inputs, alone
 *   shapes=fixed                     has TFLite apply it anew after a resize
 *   memory=own                       gives ADD's tensors memory of its own, and uses only that */
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* As much of TFLite's structures as it needs. */
enum { OK, FAILED, FLOAT32 = 1, ADD = 0, RNN = 24, MAX_RANK = 16 };
enum { IN_THE_FILE = 1, CUSTOM = 6 };
enum { NONE, RELU, RELU_N1_TO_1, RELU6, TANH };

typedef struct {
  int size, data[];
} Ints;

typedef struct {
  int type;
  float* data;
  Ints* shape;
  float scale;
  int zero_point, allocation;
  char others[76];
} Tensor;

typedef struct {
  Ints *inputs, *outputs, *intermediates, *temporaries;
  void* kernel;
  int* activation; /* the first member of both operators' options */
} Node;

typedef struct Context Context;

typedef struct {
  void* (*init)(Context*, const char*, size_t);
  void (*release)(Context*, void*);
  int (*prepare)(Context*, Node*);
  int (*invoke)(Context*, Node*);
  void* profiling_string;
  int code;
  const char* name;
  int version;
  void* later[3];
} Registration;

typedef struct Delegate {
  void* data;
  int (*prepare)(Context*, struct Delegate*);
  void* buffer_functions[3];
  int64_t flags;
  void* opaque_builder;
} Delegate;

struct Context {
  size_t tensor_count;
  int (*plan)(Context*, Ints**);
  Tensor* tensors;
  void* own;
  int (*resize)(Context*, Tensor*, Ints*);
  void* report_and_add[2];
  int (*node)(Context*, int, Node**, Registration**);
  int (*replace)(Context*, Registration, const Ints*, Delegate*);
};

typedef struct {
  int code, activation, inputs[5], output;
  float* own[3];
} Kernel;

static char fault[16], takes[16];
static int owns_memory;

static int has(const char* option, const char* value) { return strcmp(option, value) == 0; }

static int count_of(const Tensor* tensor) {
  int count = 1;
  for (int axis = 0; axis < tensor->shape->size; ++axis) count *= tensor->shape->data[axis];
  return count;
}

static int size_from_right(const Tensor* tensor, int axis) {
  return axis < tensor->shape->size ? tensor->shape->data[tensor->shape->size - 1 - axis] : 1;
}

static float activated(float v, int activation) {
  const float low[] = {-FLT_MAX, 0, -1, 0}, high[] = {FLT_MAX, FLT_MAX, 1, 6};
  if (activation == TANH) return tanhf(v);
  return v < low[activation] ? low[activation] : v > high[activation] ? high[activation] : v;
}

static float broadcast(const Tensor* operand, const Tensor* y, int index) {
  int at = 0, stride = 1;
  for (int axis = 0; axis < operand->shape->size; index /= size_from_right(y, axis++)) {
    at += index % size_from_right(y, axis) % size_from_right(operand, axis) * stride;
    stride *= size_from_right(operand, axis);
  }
  return operand->data[at];
}

static void add(Tensor* const* in, Tensor* y, int activation) {
  const int count = count_of(y);
  for (int at = 0; at < count; ++at) {
    const int drops_b = has(fault, "tail") && count > 4 && at >= count / 4 * 4;
    const float b = drops_b ? 0 : broadcast(in[1], y, at);
    y->data[at] = activated(broadcast(in[0], y, at) + b, activation);
  }
  if (has(fault, "overrun")) y->data[count] = 0;
  if (has(fault, "input")) in[1]->data[0] += 1;
}

static void rnn(Tensor* const* in, Tensor* y, int activation) {
  const float *x = in[0]->data, *w = in[1]->data, *r = in[2]->data, *h = in[4]->data;
  const int inputs = size_from_right(in[0], 0), cells = size_from_right(y, 0);
  for (int at = 0; at < count_of(y); ++at) {
    const int row = at / cells, cell = at % cells;
    float sum = in[3]->data[cell];
    for (int k = 0; k < inputs; ++k) sum += w[cell * inputs + k] * x[row * inputs + k];
    for (int k = 0; k < cells; ++k) sum += r[cell * cells + k] * h[row * cells + k];
    y->data[at] = activated(sum, activation);
  }
  for (int at = 0; at < count_of(y) && !has(fault, "state"); ++at) in[4]->data[at] = y->data[at];
}

static Tensor* fetch(Context* context, const Kernel* kernel, Tensor** inputs) {
  for (int at = 0; at < (kernel->code == ADD ? 2 : 5); ++at)
    inputs[at] = &context->tensors[kernel->inputs[at]];
  return &context->tensors[kernel->output];
}

/* Returns the rank of the output, or -1 if the inputs do not fit together. */
static int infer(const Kernel* kernel, Tensor* const* in, int* sizes_from_right) {
  if (kernel->code == RNN) {
    const int cells = sizes_from_right[0] = count_of(in[3]);
    const int rows = sizes_from_right[1] = size_from_right(in[0], 1);
    const int fits = count_of(in[1]) == cells * size_from_right(in[0], 0) &&
                     count_of(in[2]) == cells * cells && count_of(in[4]) == rows * cells;
    return fits ? 2 : -1;
  }
  const int rank = in[in[0]->shape->size < in[1]->shape->size]->shape->size;
  for (int axis = 0; axis < rank; ++axis) {
    const int a = size_from_right(in[0], axis), b = size_from_right(in[1], axis);
    if (axis == MAX_RANK || (a != b && a != 1 && b != 1)) return -1;
    sizes_from_right[axis] = a == 1 ? b : a;
  }
  return rank;
}

static void give_own_memory(Kernel* kernel, Tensor* const* tensors) {
  for (int at = 0; at < 3; ++at) {
    if (tensors[at]->allocation == IN_THE_FILE) continue;
    free(kernel->own[at]);
    tensors[at]->data = kernel->own[at] = calloc(count_of(tensors[at]) + 1, sizeof(float));
    tensors[at]->allocation = CUSTOM;
  }
}

static int prepare(Context* context, Node* node) {
  Tensor* inputs[5];
  Tensor* y = fetch(context, node->kernel, inputs);
  int sizes[MAX_RANK];
  const int rank = infer(node->kernel, inputs, sizes);
  if (rank < 0) return FAILED;
  Ints* shape = malloc(sizeof *shape + rank * sizeof(int));
  shape->size = rank;
  for (int axis = 0; axis < rank; ++axis) shape->data[axis] = sizes[rank - 1 - axis];
  const int status = context->resize(context, y, shape);
  if (owns_memory && ((Kernel*)node->kernel)->code == ADD)
    give_own_memory(node->kernel, (Tensor*[]){inputs[0], inputs[1], y});
  return status;
}

static int invoke(Context* context, Node* node) {
  const Kernel* kernel = node->kernel;
  Tensor* inputs[5];
  Tensor* y = fetch(context, kernel, inputs);
  for (int at = 0; at < (kernel->code == ADD ? 2 : 5); ++at) {
    if (!inputs[at]->data && count_of(inputs[at]) > 0) return FAILED;
  }
  Tensor seen[] = {*inputs[0], *inputs[1], *y};
  for (int at = 0; at < 3; ++at) {
    if (kernel->own[at]) seen[at].data = kernel->own[at];
  }
  inputs[0] = &seen[0], inputs[1] = &seen[1];
  (kernel->code == ADD ? add : rnn)(inputs, &seen[2], kernel->activation);
  return OK;
}

/* Returns whether this delegate can take it. */
static int read_operator(Context* context, int position, Kernel* kernel) {
  Node* node;
  Registration* registration;
  context->node(context, position, &node, &registration);
  const int code = registration->code, count = node->inputs->size;
  if (!(code == ADD && count == 2) && !(code == RNN && count == 5)) return 0;
  if (node->outputs->size != 1) return 0;
  *kernel = (Kernel){code, *node->activation, {0}, node->outputs->data[0]};
  for (int at = 0; at < count; ++at) {
    kernel->inputs[at] = node->inputs->data[at];
    if (kernel->inputs[at] < 0 || context->tensors[kernel->inputs[at]].type != FLOAT32) return 0;
  }
  if (has(takes, "small") && count_of(&context->tensors[kernel->inputs[0]]) > 8) return 0;
  return !has(takes, "nothing") && context->tensors[kernel->output].type == FLOAT32 &&
         kernel->activation >= NONE && kernel->activation <= (code == ADD ? RELU6 : TANH);
}

static void* init(Context* context, const char* parameters, size_t size) {
  (void)size;
  const Ints* taken = ((const Ints* const*)(const void*)parameters)[1];
  Kernel* kernel = malloc(sizeof *kernel);
  read_operator(context, taken->data[0], kernel);
  return kernel;
}

static void release(Context* context, void* kernel) {
  (void)context;
  for (int at = 0; at < 3; ++at) free(((Kernel*)kernel)->own[at]);
  free(kernel);
}

/* It takes only the first operator that it can. */
static int apply(Context* context, Delegate* delegate) {
  const Registration registration = {init, release, prepare, invoke, NULL, 0, "test delegate", 1};
  Kernel kernel;
  Ints* plan;
  context->plan(context, &plan);
  for (int at = 0; at < plan->size; ++at) {
    if (read_operator(context, plan->data[at], &kernel))
      return context->replace(context, registration, (Ints*)(int[]){1, plan->data[at]}, delegate);
  }
  return OK;
}

Delegate* tflite_plugin_create_delegate(char** keys, char** values, size_t count,
                                        void (*report)(const char*)) {
  Delegate delegate = {.prepare = apply, .flags = 1};
  for (size_t at = 0; at < count; ++at) {
    if (has(keys[at], "shapes")) {
      delegate.flags = 0;
    } else if (has(keys[at], "memory")) {
      owns_memory = 1;
    } else if (has(keys[at], "fault") || has(keys[at], "takes")) {
      strncpy(has(keys[at], "fault") ? fault : takes, values[at], sizeof fault - 1);
    } else {
      report("no such option");
      return NULL;
    }
  }
  return memcpy(malloc(sizeof delegate), &delegate, sizeof delegate);
}

void tflite_plugin_destroy_delegate(Delegate* delegate) { free(delegate); }
