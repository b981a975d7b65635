// After a line on its input, it starts that many children in turn. It runs for 20 ms before each, and so does each child.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile long sink;

#define RUN for (clock_t end = clock() + CLOCKS_PER_SEC / 50; clock() < end;) for (int i = 0; i < 100000; i++) sink += i

__attribute__((noinline)) void in_parent(void) { RUN; }
__attribute__((noinline)) void in_child(void) { RUN; sink--; }

int main(int count, char **arguments) {
  getchar();
  for (int left = atoi(arguments[1]); left > 0; left--) {
    in_parent();
    if (fork() == 0) {
      in_child();
      _exit(0);
    }
    wait(0);
  }
}
