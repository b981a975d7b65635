// Three callers that spend 60%, 30% and 10% of their time beneath libc: copying memory, or with an argument, asleep.
#include <stdio.h>
#include <string.h>
#include <time.h>

static char from[1 << 16], to[1 << 16];
static volatile size_t size = sizeof from;
static int sleeps;

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

#define SPEND(milliseconds)                                         \
  if (sleeps) nanosleep(&(struct timespec){0, milliseconds * 1000000}, 0); \
  else for (double end = cpu_seconds() + milliseconds / 1e3; cpu_seconds() < end;) \
    for (int i = 0; i < 50; i++) memcpy(to, from, size);            \
  return to[milliseconds]

__attribute__((noinline)) int sixty(void) { SPEND(120); }
__attribute__((noinline)) int thirty(void) { SPEND(60); }
__attribute__((noinline)) int ten(void) { SPEND(20); }

int main(int count, char **arguments) {
  // A profiler that let a stack's bytes out would show this text. It is put together here, so that the binary lacks it.
  volatile char secret[64];
  snprintf((char *)secret, sizeof secret, "%s-%d-%s", "secret", 6 * 7, "on-the-stack");
  sleeps = count > 1;
  int sum = 0;
  for (int round = 0; round < 5; round++) sum += sixty() + thirty() + ten();
  return sum + secret[63] * 0;
}
