// Preloaded into a server that has no setting for its address, so that it listens on loopback alone.
#include <arpa/inet.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int socket, const struct sockaddr *wanted, socklen_t size) {
  struct sockaddr_in6 six;
  struct sockaddr_in four;
  if (wanted->sa_family == AF_INET6) {
    six = *(const struct sockaddr_in6 *)wanted;
    inet_pton(AF_INET6, "::ffff:127.0.0.1", &six.sin6_addr);
    wanted = (const struct sockaddr *)&six;
  } else if (wanted->sa_family == AF_INET) {
    four = *(const struct sockaddr_in *)wanted;
    four.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    wanted = (const struct sockaddr *)&four;
  }
  return syscall(SYS_bind, socket, wanted, size);
}
