// For AArch64. From deep in a callback of libc's, it writes its registers, its callers as libgcc finds them, and its stack.
#include <alloca.h>
#include <execinfo.h>
#include <stdlib.h>
#include <unistd.h>

static unsigned long registers[33];
static char *stack_end;

#define SAVE(n) "str x" #n ", [%0, #8 * " #n "]\n"

__attribute__((noinline)) static int compare(const void *a, const void *b) {
  static void *callers[64];
  unsigned long count = backtrace(callers, 64);
  __asm__ volatile(SAVE(19) SAVE(20) SAVE(21) SAVE(22) SAVE(23) SAVE(24) SAVE(25) SAVE(26) SAVE(27) SAVE(28) SAVE(29) SAVE(30)
                   "mov x9, sp\nstr x9, [%0, #8 * 31]\nadr x9, .\nstr x9, [%0, #8 * 32]"
                   :
                   : "r"(registers)
                   : "x9", "memory");
  write(1, registers, sizeof registers);
  write(1, &count, sizeof count);
  write(1, callers, count * sizeof *callers);
  write(1, (char *)registers[31], stack_end - (char *)registers[31]);
  _exit(a == b);
}

__attribute__((noinline)) static int descend(int depth) {
  int *numbers = alloca(4 * (depth + 8));
  for (int i = 0; i < 8; i++) numbers[i] = depth - i;
  if (depth == 0) qsort(numbers, 8, sizeof *numbers, compare);
  return depth == 0 ? 0 : descend(depth - 1) + *(volatile int *)numbers;
}

int main(int count, char **arguments) {
  stack_end = (char *)arguments;
  return descend(2 + count);
}
