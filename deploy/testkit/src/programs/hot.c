// Spends nearly all its time on one line, which is inlined twice over. Tests name its line numbers.
#include <stdlib.h>

static inline unsigned long mix(unsigned long state, long turns) {
  do state = state * state % 1000000007 + 12345; while (--turns);
  return state;
}

static inline unsigned long stir(unsigned long state) {
  return mix(state, 50000 + (state & 1)) + 1;
}

__attribute__((noinline)) static unsigned long hidden(unsigned long state) {
  return stir(state) ^ 5;
}

__attribute__((noinline)) unsigned long exported(long rounds) {
  unsigned long state = rounds;
  while (rounds--) state += hidden(state);
  return state;
}

int main(int count, char **words) {
  return exported(count > 1 ? atol(words[1]) : 1) == 42;
}
