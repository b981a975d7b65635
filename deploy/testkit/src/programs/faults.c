/* One function takes 40,000 page faults at once, and another 1,000 with pauses between them. */
#include <stddef.h>
#include <sys/mman.h>

volatile long pauses;

static inline __attribute__((always_inline)) void touch(long pageCount, int pause) {
  char *pages = mmap(NULL, pageCount * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, pageCount * 4096, MADV_NOHUGEPAGE);
  for (long page = 0; page < pageCount; page++) {
    pages[page * 4096] = 1;
    for (int i = 0; i < pause; i++) pauses++;
  }
}

__attribute__((noinline)) void quickly(void) { touch(40000, 0); }

__attribute__((noinline)) void slowly(void) { touch(1000, 200000); }

int main(void) {
  slowly();
  quickly();
}
