// Runs a command for which perf_event_open fails with the given error, as it does under a container's seccomp filter.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int count, char **arguments) {
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_perf_event_open, 0, 1),
      BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | atoi(arguments[1])),
      BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
  };
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter})) return 127;
  return execvp(arguments[2], arguments + 2);
}
