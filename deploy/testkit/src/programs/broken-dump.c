// A JIT that fails as .NET 10 does: it closes its jitdump within a record, and goes on with its perf map.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((section("generated"))) void countdown(volatile long turns) {
  while (turns > 0) turns--;
}
extern char __start_generated[], __stop_generated[];

int main(int count, char **arguments) {
  char name[64];
  sprintf(name, "jit-%d.dump", getpid());
  FILE *dump = fopen(name, "w+");
  uint32_t headerAndHalfALoad[14] = {0x4A695444, 1, 40, 62, 0, getpid(), [11] = 4096};
  fwrite(headerAndHalfALoad, sizeof headerAndHalfALoad, 1, dump);
  fflush(dump);
  mmap(0, 40, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0);
  fclose(dump);

  size_t size = __stop_generated - __start_generated;
  void *code = mmap(0, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, __start_generated, size);
  __builtin___clear_cache(code, (char *)code + size);
  sprintf(name, "/tmp/perf-%d.map", getpid());
  FILE *map = fopen(name, "w");
  fprintf(map, "%p %zx from_the_map\n", code, size);
  fclose(map);
  fputs("compiled\n", stderr);
  ((void (*)(long))code)(atol(arguments[1]) * 1000000);
}
