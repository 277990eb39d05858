/* Float32 ADD with SVE or RISC-V vectors. It is right unless one of these is defined:
 *   LONG_IS_WRONG    the length is kept in a byte, which the longest vectors overflow
 *   MIDDLE_IS_WRONG  with 512 bits, a whole vector loses its last element
 *   OVERREAD         the tail loads a whole vector of a
 *   KEEPS_TAIL       on RISC-V, it counts on lanes that it has declared agnostic */
#include <float.h>
#include <math.h>

#include "lockstep_port.h"

#ifdef __aarch64__
#include <arm_sve.h>

static long lanes(void) { return (long)svcntw(); }

static void add_piece(const float* a, const float* b, float* y, long count) {
  const svbool_t used = svwhilelt_b32_s64(0, count);
#ifdef OVERREAD
  const svbool_t loaded = svptrue_b32();
#else
  const svbool_t loaded = used;
#endif
  svst1(used, y, svadd_x(loaded, svld1(loaded, a), svld1(used, b)));
}
#else
#define WITH_VECTORS(code) ".option push\n.option arch, +f, +zve32f\n" code "\n.option pop"
#ifdef KEEPS_TAIL
#define TAIL "ta"
#else
#define TAIL "tu"
#endif

static long lanes(void) {
  long count;
  __asm__ volatile(WITH_VECTORS("vsetvli %0, zero, e32, m1, ta, ma") : "=r"(count));
  return count;
}

/* Half of the sums are made twice, so that a short instruction meets lanes which matter. */
static void add_piece(const float* a, const float* b, float* y, long count) {
  __asm__ volatile(WITH_VECTORS("vsetvli zero, %3, e32, m1, ta, ma\n"
                                "vle32.v v8, (%0)\n vle32.v v9, (%1)\n vfadd.vv v10, v8, v9\n"
                                "vsetvli zero, %4, e32, m1, " TAIL ", ma\n vfadd.vv v10, v9, v8\n"
                                "vsetvli zero, %3, e32, m1, ta, ma\n vse32.v v10, (%2)")
                   :
                   : "r"(a), "r"(b), "r"(y), "r"(count), "r"((count + 1) / 2)
                   : "memory");
}
#endif

static lockstep_status query(const lockstep_op* op, lockstep_sizes* sizes) {
  (void)op;
  sizes->persistent = sizes->scratch = 0;
  return LOCKSTEP_OK;
}

static lockstep_status invoke(const lockstep_op* op, void* persistent, void* scratch,
                              const char** path) {
  (void)persistent, (void)scratch, (void)path;
  const float *a = op->add.a.data, *b = op->add.b.data;
  float* y = op->add.y.data;
  const long count = op->add.y.count;
  for (long at = 0; at < count; at += lanes()) {
    long piece = count - at < lanes() ? count - at : lanes();
#ifdef MIDDLE_IS_WRONG
    if (lanes() == 16 && piece == 16) --piece;
#endif
#ifdef LONG_IS_WRONG
    if ((int8_t)(4 * piece) <= 0) --piece;
#endif
    add_piece(a + at, b + at, y + at, piece);
  }
  for (long at = 0; at < count; ++at) {
    if (isinf(y[at])) y[at] = y[at] > 0 ? FLT_MAX : -FLT_MAX;
  }
  return LOCKSTEP_OK;
}

const lockstep_port* lockstep_get_port(void) {
  static const lockstep_port port = {.version = LOCKSTEP_PORT_VERSION,
                                     .name = "scalable",
                                     .scope = "add float32 !broadcast act=none",
                                     .query = query,
                                     .invoke = invoke};
  return &port;
}
