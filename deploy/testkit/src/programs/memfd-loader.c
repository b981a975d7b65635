// Runs the function `spin` of the library that the first argument names, from a copy in memory.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

int main(int count, char **arguments) {
  int memory = memfd_create("copy", 0);
  FILE *from = fopen(arguments[1], "r"), *to = fdopen(memory, "w");
  for (int byte; (byte = getc(from)) != EOF;) putc(byte, to);
  fflush(to);
  char *path;
  if (asprintf(&path, "/proc/self/fd/%d", memory) < 0) return 1;
  void (*spin)(long) = dlsym(dlopen(path, RTLD_NOW), "spin");
  fputs("loaded\n", stderr);
  spin(atol(arguments[2]));
}
