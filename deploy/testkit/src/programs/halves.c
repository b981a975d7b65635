// Two functions share the time evenly, unless the argument gives the second that many percent more to do.
#include <stdlib.h>

static volatile unsigned long state = 1;

__attribute__((noinline)) void parse(long turns) {
  unsigned long x = state;
  while (turns-- > 0) x = x * x % 1000000007 + 1;
  state = x;
}

__attribute__((noinline)) void render(long turns) {
  unsigned long x = state;
  while (turns-- > 0) x = x * x % 1000000007 + 2;
  state = x;
}

int main(int count, char **arguments) {
  for (int round = 0; round < 150000; round++) {
    parse(rand() % 6000);
    render(rand() % 6000 * (100 + atol(arguments[1])) / 100);
  }
}
