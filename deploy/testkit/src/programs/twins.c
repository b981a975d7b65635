volatile long sum;
LINKAGE __attribute__((noinline)) void idle(long n) { while (n--) sum += n; }
LINKAGE __attribute__((noinline)) void busy(long n) { while (n--) sum += n; }
int main(int count, char **words) { if (count > 5) idle(count); busy(count * 100000000L); return 0; }
