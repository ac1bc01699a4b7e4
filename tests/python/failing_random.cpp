// Preloaded in place of getrandom, which then fails while FAIL_GETRANDOM is set.

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

extern "C" ssize_t getrandom(void* buffer, size_t length, unsigned flags) {
  if (std::getenv("FAIL_GETRANDOM") == nullptr)
    return syscall(SYS_getrandom, buffer, length, flags);
  errno = EIO;
  return -1;
}
