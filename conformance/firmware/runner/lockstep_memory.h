/* A case's buffers in the arena, each between known bytes that show a stray write. */
#ifndef LOCKSTEP_MEMORY_H_
#define LOCKSTEP_MEMORY_H_

#include "lockstep_runner.h"
#include "lockstep_wire.h"

typedef struct lockstep_buffer {
  uint8_t* data;
  uint32_t size;
  uint32_t hash;          /* of the data, unless it is written */
  uint16_t before, after; /* the known bytes around it, the guard among them */
  uint8_t flags, placement;
} lockstep_buffer;

typedef struct lockstep_arena {
  uint8_t *free, *end;
  uint32_t lacks; /* bytes, once something has not fitted */
} lockstep_arena;

/* Both return NULL if there is no room. */
void* lockstep_allocate(lockstep_arena* arena, uint32_t count, uint32_t size);
/* By the buffer's size and placement. */
void* lockstep_place(lockstep_arena* arena, lockstep_buffer* buffer, size_t alignment,
                     size_t overread);

/* What a port must write before it reads. It is NaN as a float, and differs between the passes. */
void lockstep_poison(const lockstep_buffer* buffer, int pass);
void lockstep_surround(const lockstep_buffer* buffer, int pass);
/* Whether a byte around it has changed; if so, stores the nearest one's offset from its start. */
int lockstep_is_damaged(const lockstep_buffer* buffer, int pass, int32_t* offset);
const void* lockstep_guard_of(const lockstep_buffer* buffer);

uint32_t lockstep_hash(const void* bytes, size_t count);

#endif /* LOCKSTEP_MEMORY_H_ */
