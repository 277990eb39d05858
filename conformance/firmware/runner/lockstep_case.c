#include "lockstep_case.h"

#include <string.h>

#include "lockstep_memory.h"

#define STACK_PAINT 0x57ac57acu

/* Too large for a small stack, and a fault handler needs it. */
static struct {
  const lockstep_device* device;
  const lockstep_port* port;
  const lockstep_io* io;
  lockstep_outcome outcome;
  lockstep_arena arena;
  uint8_t* workspace; /* where the port's own memory starts */
  lockstep_buffer* buffers;
  uint32_t* hashes; /* of the first pass's results */
  lockstep_op* parts;
  lockstep_derived* derived;
  uint32_t buffer_count, result_count, part_count, results, next_guarded;
  const uint8_t *script, *script_end; /* what is left of it; NULL until it has come */
  int pass;
  lockstep_op op;
} run;

static int is_going(void) { return run.outcome.report.ending == LOCKSTEP_COMPLETED; }

static void end(uint32_t ending, uint32_t buffer, uint32_t value) {
  if (!is_going()) return;
  run.outcome.report.ending = ending;
  run.outcome.report.buffer = buffer;
  run.outcome.report.value = value;
}

static int require(int holds) {
  if (!holds) end(LOCKSTEP_BAD_PROGRAM, LOCKSTEP_NO_BUFFER, 0);
  return is_going();
}

static int fits(const void* memory) {
  if (!memory) end(LOCKSTEP_NO_ROOM, LOCKSTEP_NO_BUFFER, run.arena.lacks);
  return is_going();
}

/* Reading. Once the case has ended, every number is 0. */

static uint32_t number(void) {
  uint32_t value = 0;
  uint8_t byte = 0x80;
  for (int shift = 0; byte & 0x80; shift += 7) {
    if (!require(shift < 32 && (run.script ? run.script < run.script_end : run.io->take(&byte, 1))))
      return 0;
    if (run.script) byte = *run.script++;
    value |= (uint32_t)(byte & 0x7f) << shift;
  }
  return value;
}

static uint32_t below(uint32_t limit) {
  const uint32_t value = number();
  return require(value < limit) ? value : 0;
}

static uint32_t signed_number(void) {
  const uint32_t value = number();
  return value & 1 ? ~(value >> 1) : value >> 1;
}

static lockstep_buffer* named_buffer(void) {
  lockstep_buffer* const buffer = &run.buffers[below(run.buffer_count)];
  require(buffer->data != NULL);
  return buffer;
}

static lockstep_op* op_at(uint32_t index) { return index == 0 ? &run.op : &run.parts[index - 1]; }

static lockstep_tensor* tensor_at(lockstep_op* op, uint32_t place) {
  return (lockstep_tensor*)((uint8_t*)op + lockstep_tensor_places[place]);
}

static void read_words(void* into, const uint16_t* places, uint32_t count) {
  for (uint32_t place; (place = below(count + 1)) != 0;) {
    const uint32_t word = signed_number();
    memcpy((uint8_t*)into + (places ? places[place - 1] : (place - 1) * 4), &word, 4);
  }
}

static void read_tensor(lockstep_tensor* tensor) {
  const uint32_t bits = number();
  uint32_t count = 1;
  tensor->present = 1;
  tensor->type = bits & 15;
  tensor->rank = bits >> 4 & 15;
  tensor->constant = bits >> 8 & 1;
  if (!require(tensor->rank <= LOCKSTEP_MAX_RANK)) return;
  for (int axis = 0; axis < tensor->rank; ++axis) count *= tensor->shape[axis] = (int32_t)number();
  tensor->count = (int32_t)count;
  const uint32_t scale = number();
  memcpy(&tensor->scale, &scale, 4);
  tensor->zero_point = (int32_t)signed_number();
}

static void read_operator(void) {
  for (uint32_t index = 0; index <= run.part_count; ++index) {
    lockstep_op* const op = memset(op_at(index), 0, sizeof *op);
    op->derived = run.derived;
    if (index > 0) run.op.parts[run.op.part_count++] = op;
    read_words(op, lockstep_word_places, LOCKSTEP_WORD_PLACES);
    for (uint32_t place; (place = below(LOCKSTEP_TENSOR_PLACES + 1)) != 0;)
      read_tensor(tensor_at(op, place - 1));
  }
  read_words(memset(run.derived, 0, sizeof *run.derived), NULL, LOCKSTEP_DERIVED_PLACES);
}

static void read_buffer(lockstep_buffer* buffer) {
  buffer->size = below(INT32_MAX);
  buffer->flags = (uint8_t)number();
  const size_t element = (size_t)1 << (buffer->flags & LOCKSTEP_ELEMENT_LOG2);
  const size_t alignment = run.port->alignment > element ? run.port->alignment : element;
  const size_t overread = buffer->flags & LOCKSTEP_NO_OVERREAD ? 0 : run.port->overread;
  if (!fits(lockstep_place(&run.arena, buffer, alignment, overread))) return;
  if (buffer->flags & LOCKSTEP_WRITTEN || !require(run.io->take(buffer->data, buffer->size)))
    return;
  buffer->hash = lockstep_hash(buffer->data, buffer->size);
}

/* Returns the script. The runner's own tables lie lowest, since most stray writes go upward. */
static const uint8_t* read_program(void) {
  const uint32_t placement = below(LOCKSTEP_AT_ODD + 1);
  run.part_count = below(3);
  const uint32_t buffer_count =
      LOCKSTEP_FIRST_BUFFER + below(LOCKSTEP_NO_BUFFER - LOCKSTEP_FIRST_BUFFER);
  run.result_count = number();
  const uint32_t script_size = number();
  uint8_t* script = NULL;
  if (!fits(run.buffers = lockstep_allocate(&run.arena, buffer_count, sizeof *run.buffers)) ||
      !fits(script = lockstep_allocate(&run.arena, script_size, 1)) ||
      !fits(run.hashes = lockstep_allocate(&run.arena, run.result_count, sizeof *run.hashes)) ||
      !fits(run.derived = lockstep_allocate(&run.arena, 1, sizeof *run.derived)) ||
      !fits(run.parts = lockstep_allocate(&run.arena, run.part_count, sizeof *run.parts)))
    return NULL;
  run.buffer_count = buffer_count;
  for (uint32_t index = 0; index < buffer_count && is_going(); ++index) {
    run.buffers[index].placement = (uint8_t)placement;
    if (index >= LOCKSTEP_FIRST_BUFFER) read_buffer(&run.buffers[index]);
  }
  run.workspace = run.arena.free;
  run.script_end = script + script_size;
  return is_going() && require(run.io->take(script, script_size)) ? script : NULL;
}

/* Calling the port. */

static int is_in_use(const lockstep_buffer* buffer) {
  for (uint32_t index = 0; index <= run.part_count; ++index) {
    for (uint32_t place = 0; place < LOCKSTEP_TENSOR_PLACES; ++place) {
      if (tensor_at(op_at(index), place)->data == buffer->data) return 1;
    }
  }
  return buffer < &run.buffers[LOCKSTEP_FIRST_BUFFER];
}

/* What the port writes comes first. If the guards do not suffice, its inputs take turns. */
static int set_guards(void) {
  int used = 0;
  for (uint32_t step = 0; step < 2 * run.buffer_count && used < run.device->guard_count; ++step) {
    const int first = step < run.buffer_count;
    const lockstep_buffer* const buffer =
        &run.buffers[first ? step : run.next_guarded++ % run.buffer_count];
    if (buffer->data && first == !!(buffer->flags & LOCKSTEP_WRITTEN) && is_in_use(buffer))
      run.device->guard(used++, lockstep_guard_of(buffer));
  }
  return used;
}

static volatile uint32_t* lowest_used_stack(void) {
  volatile uint32_t* at = run.device->stack_limit;
  while (*at == STACK_PAINT) ++at;
  return at;
}

/* Paints up to a little below its own frame, and returns where that is. */
static uintptr_t paint_stack(volatile uint32_t* from) {
  volatile uint8_t here = 0;
  const uintptr_t top = (uintptr_t)&here;
  while ((uintptr_t)(from + 8) < top) *from++ = STACK_PAINT;
  return top + here;
}

/* Through this, no compiler folds that frame into its caller's. */
static uintptr_t (*const volatile paint_from)(volatile uint32_t*) = paint_stack;

static void raise_to(uint32_t* peak, uint32_t value) {
  if (value > *peak) *peak = value;
}

static void check_memory(void) {
  int32_t offset;
  for (uint32_t index = 0; index < run.buffer_count; ++index) {
    /* From the lowest address up, since a long overrun reaches the next buffer too. */
    const uint32_t next = (index + LOCKSTEP_FIRST_BUFFER) % run.buffer_count;
    if (lockstep_is_damaged(&run.buffers[next], run.pass, &offset))
      end(LOCKSTEP_STRAY_WRITE, next, (uint32_t)offset);
  }
  for (uint32_t index = LOCKSTEP_FIRST_BUFFER; index < run.buffer_count; ++index) {
    const lockstep_buffer* const buffer = &run.buffers[index];
    if (!(buffer->flags & LOCKSTEP_WRITTEN) &&
        lockstep_hash(buffer->data, buffer->size) != buffer->hash)
      end(LOCKSTEP_CHANGED, index, 0);
  }
}

static void note_path(const char* path) {
  const char** slot = run.outcome.paths;
  while (slot < &run.outcome.paths[LOCKSTEP_MAX_PATHS - 1] && *slot && *slot != path) ++slot;
  if (path) *slot = path;
}

static void call(uint32_t which, lockstep_sizes* sizes) {
  lockstep_report* const report = &run.outcome.report;
  void* const persistent = run.buffers[LOCKSTEP_PERSISTENT].data;
  void* const scratch = run.buffers[LOCKSTEP_SCRATCH].data;
  if (!require(which == LOCKSTEP_IN_QUERY || scratch)) return;
  const size_t table_size = (size_t)(run.script_end - (const uint8_t*)run.buffers);
  const uint32_t tables = lockstep_hash(run.buffers, table_size);
  int guards = which == LOCKSTEP_IN_QUERY ? 0 : set_guards();
  const uintptr_t stack_top = run.device->stack_limit ? paint_from(lowest_used_stack()) : 0;
  const char* path = NULL;
  lockstep_status status;

  report->call = which;
  if (which == LOCKSTEP_IN_INVOKE) {
    if (run.device->lap) run.device->lap();
    status = run.port->invoke(&run.op, persistent, scratch, &path);
    if (run.device->lap && run.pass == 0) report->laps += run.device->lap();
  } else if (which == LOCKSTEP_IN_QUERY) {
    status = run.port->query(&run.op, sizes);
  } else {
    status =
        (which == LOCKSTEP_IN_RESET ? run.port->reset : run.port->prepare)(&run.op, persistent);
  }

  if (stack_top) raise_to(&report->stack, (uint32_t)(stack_top - (uintptr_t)lowest_used_stack()));
  while (guards > 0) run.device->guard(--guards, NULL);
  note_path(path);
  if (lockstep_hash(run.buffers, table_size) != tables)
    end(LOCKSTEP_STRAY_WRITE, LOCKSTEP_NO_BUFFER, 0);
  if (is_going() && which != LOCKSTEP_IN_QUERY) check_memory();
  if (status != LOCKSTEP_OK) end(LOCKSTEP_RETURNED, LOCKSTEP_NO_BUFFER, status);
  if (is_going()) report->call = LOCKSTEP_IN_RUNNER;
}

static void place_workspace(uint32_t index, size_t size, uint32_t* peak) {
  lockstep_buffer* const buffer = &run.buffers[index];
  buffer->size = size > INT32_MAX ? INT32_MAX : (uint32_t)size;
  buffer->flags = LOCKSTEP_WRITTEN;
  raise_to(peak, buffer->size);
  if (!fits(lockstep_place(&run.arena, buffer, LOCKSTEP_WORKSPACE_ALIGNMENT, 0))) return;
  lockstep_surround(buffer, run.pass);
  lockstep_poison(buffer, run.pass);
}

static void prepare(void) {
  lockstep_sizes sizes = {0, 0};
  call(LOCKSTEP_IN_QUERY, &sizes);
  if (!is_going()) return;
  run.arena.free = run.workspace;
  place_workspace(LOCKSTEP_PERSISTENT, sizes.persistent, &run.outcome.report.persistent);
  place_workspace(LOCKSTEP_SCRATCH, sizes.scratch, &run.outcome.report.scratch);
  if (run.port->prepare) call(LOCKSTEP_IN_PREPARE, NULL);
}

/* The script. */

static void send(const lockstep_buffer* buffer, int hidden) {
  if (!require(run.results < run.result_count)) return;
  uint32_t* const first = &run.hashes[run.results++];
  const uint32_t hash = lockstep_hash(buffer->data, buffer->size);
  const int same = run.pass > 0 && hash == *first;
  *first = hash;
  run.io->give(hidden ? LOCKSTEP_HIDDEN
               : same ? LOCKSTEP_SAME
                      : LOCKSTEP_VALUE,
               buffer->data, buffer->size);
}

static void step_on_buffer(uint32_t command, const lockstep_buffer* buffer) {
  if (!is_going()) return;
  if (command == LOCKSTEP_POISON) {
    lockstep_poison(buffer, run.pass);
  } else if (command == LOCKSTEP_CLEAR) {
    const int byte = (int)below(256);
    if (!run.port->reset) memset(buffer->data, byte, buffer->size);
  } else if (command == LOCKSTEP_COPY) {
    const lockstep_buffer* const from = named_buffer();
    if (require(from != buffer && from->size == buffer->size))
      memcpy(buffer->data, from->data, from->size);
  } else if (require(command == LOCKSTEP_SEND || command == LOCKSTEP_SEND_STATE)) {
    send(buffer, command == LOCKSTEP_SEND_STATE && run.port->hidden_state);
  }
}

static void step(uint32_t command) {
  if (command == LOCKSTEP_OPERATOR) {
    read_operator();
  } else if (command == LOCKSTEP_POINT) {
    lockstep_op* const op = op_at(below(run.part_count + 1));
    lockstep_tensor* const tensor = tensor_at(op, below(LOCKSTEP_TENSOR_PLACES));
    tensor->data = named_buffer()->data;
  } else if (command == LOCKSTEP_POINT_ARRAY) {
    uint8_t* const place = (uint8_t*)&run.op + lockstep_array_places[below(LOCKSTEP_ARRAY_PLACES)];
    memcpy(place, (const void*)&named_buffer()->data, sizeof(void*));
  } else if (command == LOCKSTEP_PREPARE) {
    prepare();
  } else if (command == LOCKSTEP_RESET) {
    if (run.port->reset) call(LOCKSTEP_IN_RESET, NULL);
  } else if (command == LOCKSTEP_OPEN_STATE) {
    if (run.port->hidden_state) end(LOCKSTEP_HIDES_STATE, LOCKSTEP_NO_BUFFER, 0);
  } else if (command == LOCKSTEP_INVOKE) {
    const lockstep_buffer* const scratch = &run.buffers[LOCKSTEP_SCRATCH];
    if (scratch->data) lockstep_poison(scratch, run.pass);
    call(LOCKSTEP_IN_INVOKE, NULL);
  } else {
    step_on_buffer(command, named_buffer());
  }
}

const lockstep_outcome* lockstep_run_case(const lockstep_device* device, const lockstep_port* port,
                                          const lockstep_io* io) {
  if (device->stack_limit && device != run.device) paint_from(device->stack_limit);
  memset(&run, 0, sizeof run);
  run.device = device;
  run.port = port;
  run.io = io;
  run.arena.free = device->arena;
  run.arena.end = run.arena.free + device->arena_size;
  const uint8_t* const script = read_program();
  for (; run.pass < 2 && is_going(); ++run.pass) {
    run.buffers[LOCKSTEP_PERSISTENT].data = run.buffers[LOCKSTEP_SCRATCH].data = NULL;
    for (uint32_t index = LOCKSTEP_FIRST_BUFFER; index < run.buffer_count; ++index) {
      lockstep_surround(&run.buffers[index], run.pass);
      if (run.buffers[index].flags & LOCKSTEP_WRITTEN)
        lockstep_poison(&run.buffers[index], run.pass);
    }
    run.results = 0;
    for (run.script = script; run.script < run.script_end && is_going();) step(number());
  }
  return &run.outcome;
}

const lockstep_outcome* lockstep_fail_case(uintptr_t pc, uintptr_t address) {
  run.outcome.report.ending = LOCKSTEP_COMPLETED;
  run.outcome.report.pc = (uint32_t)pc;
  for (uint32_t index = 0; index < run.buffer_count; ++index) {
    const lockstep_buffer* const buffer = &run.buffers[index];
    const uintptr_t offset = address - (uintptr_t)buffer->data;
    if (buffer->data &&
        offset + buffer->before < (uintptr_t)buffer->before + buffer->size + buffer->after)
      end(LOCKSTEP_FAULTED, index, (uint32_t)offset);
  }
  end(LOCKSTEP_FAULTED, LOCKSTEP_NO_BUFFER, (uint32_t)address);
  return &run.outcome;
}
