#include "lockstep_memory.h"

#include <string.h>

enum { OPEN_SIDE_BYTES = 16 };

/* As in the workers for Linux. An input has poison around it. */
static const uint32_t poison[] = {0xffffffff, 0x7fe57e5a}, canary[] = {0xa5c3a5c3, 0x3c693c69};

static uint8_t byte_of(uint32_t word, ptrdiff_t offset) { return word >> (offset & 3) * 8 & 0xff; }

static uint32_t word_around(const lockstep_buffer* buffer, int pass) {
  return (buffer->flags & LOCKSTEP_WRITTEN ? canary : poison)[pass];
}

static void fill(const lockstep_buffer* buffer, ptrdiff_t from, ptrdiff_t to, uint32_t word) {
  for (; from < to; ++from) buffer->data[from] = byte_of(word, from);
}

static uint64_t round_up(uint64_t value, size_t unit) {
  return (value + unit - 1) & ~(uint64_t)(unit - 1);
}

static uint8_t* claim(lockstep_arena* arena, uint64_t start, uint64_t end) {
  const uintptr_t first = (uintptr_t)arena->free, limit = (uintptr_t)arena->end;
  if (end > limit) {
    arena->lacks = end - limit > UINT32_MAX ? UINT32_MAX : (uint32_t)(end - limit);
    return NULL;
  }
  uint8_t* const result = arena->free + (size_t)(start - first);
  arena->free += (size_t)(end - first);
  return result;
}

void* lockstep_allocate(lockstep_arena* arena, uint32_t count, uint32_t size) {
  const uint64_t start = round_up((uintptr_t)arena->free, 8);
  uint8_t* const bytes = claim(arena, start, start + (uint64_t)count * size);
  return bytes ? memset(bytes, 0, (size_t)count * size) : NULL;
}

void* lockstep_place(lockstep_arena* arena, lockstep_buffer* buffer, size_t alignment,
                     size_t overread) {
  const uint64_t first = (uintptr_t)arena->free, size = (uint64_t)buffer->size + overread;
  uint64_t start, end;
  if (buffer->placement == LOCKSTEP_AT_START) {
    start = round_up(round_up(first, LOCKSTEP_GUARD_BYTES) + LOCKSTEP_GUARD_BYTES, alignment);
    end = start + size + OPEN_SIDE_BYTES;
  } else {
    const int odd = buffer->placement == LOCKSTEP_AT_ODD;
    const uint64_t earliest = round_up(first + OPEN_SIDE_BYTES, alignment) + odd * alignment;
    const uint64_t guard = round_up(earliest + size, LOCKSTEP_GUARD_BYTES);
    start = (guard - size) & ~(uint64_t)(alignment - 1);
    if (odd && !(start & alignment)) start -= alignment;
    end = guard + LOCKSTEP_GUARD_BYTES;
  }
  buffer->before = (uint16_t)(start - first);
  buffer->after = (uint16_t)(end - start - buffer->size);
  return buffer->data = claim(arena, start, end);
}

void lockstep_poison(const lockstep_buffer* buffer, int pass) {
  fill(buffer, 0, buffer->size, poison[pass]);
}

void lockstep_surround(const lockstep_buffer* buffer, int pass) {
  fill(buffer, -buffer->before, 0, word_around(buffer, pass));
  fill(buffer, buffer->size, buffer->size + buffer->after, word_around(buffer, pass));
}

int lockstep_is_damaged(const lockstep_buffer* buffer, int pass, int32_t* offset) {
  const uint32_t word = word_around(buffer, pass);
  for (int step = 0; step < buffer->after + buffer->before; ++step) {
    const int32_t at =
        step < buffer->after ? (int32_t)buffer->size + step : buffer->after - step - 1;
    if (buffer->data[at] == byte_of(word, at)) continue;
    *offset = at;
    return 1;
  }
  return 0;
}

const void* lockstep_guard_of(const lockstep_buffer* buffer) {
  const size_t end = buffer->placement == LOCKSTEP_AT_START ? 0 : buffer->size + buffer->after;
  return buffer->data + end - LOCKSTEP_GUARD_BYTES;
}

/* FNV-1a, which no change of a single byte leaves the same. */
uint32_t lockstep_hash(const void* bytes, size_t count) {
  uint32_t hash = 2166136261u;
  for (const uint8_t* at = bytes; count > 0; --count) hash = (hash ^ *at++) * 16777619u;
  return hash;
}
