// Waits for the pipe `go`. Then `forks parent` works for 2 s in steps of 10 ms, with a child after each, and
// `forks master` lets five children work for 0.1 s each. `forks leaves` does the same, and then ends.
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile long sink;

__attribute__((noinline)) static void work(long millis) {
  for (clock_t end = clock() + millis * (CLOCKS_PER_SEC / 1000); clock() < end;)
    for (int turn = 0; turn < 100000; turn++) sink += turn;
}

static void run_child(long millis) {
  if (fork() == 0) {
    work(millis);
    _exit(0);
  }
  wait(NULL);
}

int main(int count, char **arguments) {
  int is_parent = count > 1 && strcmp(arguments[1], "parent") == 0;
  fputs("ready\n", stderr);
  fclose(fopen("go", "r"));
  for (int step = 0; step < (is_parent ? 200 : 5); step++) {
    if (is_parent) work(10);
    run_child(is_parent ? 0 : 100);
  }
  if (count < 2 || strcmp(arguments[1], "leaves") != 0) pause();
}
