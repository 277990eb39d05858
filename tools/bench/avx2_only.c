/* Once loaded, makes CPUID deny AVX-512, VNNI and AMX, so that a peer chooses its AVX2 kernels. */
#define _GNU_SOURCE
#ifdef __x86_64__
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static long let_cpuid_run(int yes) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, yes); }

static void answer(int number, siginfo_t* info, void* context) {
  greg_t* const registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  if (info->si_code != SI_KERNEL || memcmp((void*)registers[REG_RIP], "\x0f\xa2", 2) != 0) {
    signal(number, SIG_DFL);
    return;
  }
  const unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX];
  unsigned a, b, c, d;
  let_cpuid_run(1);
  __cpuid_count(leaf, subleaf, a, b, c, d);
  let_cpuid_run(0);
  if (leaf == 7 && subleaf == 0) b &= bit_AVX2 | bit_BMI | bit_BMI2, c = d = 0;
  if (leaf == 7 && subleaf > 0) a = b = c = d = 0;
  registers[REG_RAX] = a, registers[REG_RBX] = b, registers[REG_RCX] = c, registers[REG_RDX] = d;
  registers[REG_RIP] += 2;
}

/* Returns 0 if the processor has more than AVX2, and the system cannot hide that. */
int hide_newer_instructions(void) {
  if (!__builtin_cpu_supports("avx512f") && !__builtin_cpu_supports("avxvnni")) return 1;
  const struct sigaction action = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO};
  return sigaction(SIGSEGV, &action, NULL) == 0 && let_cpuid_run(0) == 0;
}
#else
int hide_newer_instructions(void) { return 0; }
#endif
