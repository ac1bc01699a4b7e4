// Ownership and errors for libcrypto's C interface.
#pragma once

#include <openssl/err.h>
#include <openssl/evp.h>

#include <memory>
#include <string>
#include <string_view>

#include <lanekem/detail/wiping.hpp>
#include <lanekem/openssl/error.hpp>

namespace lanekem::detail {

template <auto Free>
struct free_with {
  template <class T>
  void operator()(T* object) const noexcept {
    Free(object);
  }
};

template <class T, auto Free>
using owned = std::unique_ptr<T, free_with<Free>>;

// libcrypto leaves secrets in its stack frames and in registers. Declare one of these before giving
// it any.
using wipe_after_libcrypto = wipe_on_return<8192>;

// Discards the errors that libcrypto queues during its life, and keeps the caller's. Left on the
// queue, they would make the thread's next TLS call look as if it had failed.
class error_queue_guard {
 public:
  error_queue_guard() noexcept { ERR_set_mark(); }
  ~error_queue_guard() { ERR_pop_to_mark(); }
  error_queue_guard(const error_queue_guard&) = delete;
  error_queue_guard& operator=(const error_queue_guard&) = delete;
};

[[noreturn]] inline void throw_libcrypto_error(std::string_view action) {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  throw error(error_code::libcrypto_failed, "libcrypto could not " + std::string(action) +
                                                (reason ? std::string(": ") + reason : ""));
}

// For calls that no input can make fail. `action` completes "libcrypto could not".
inline void check(int result, std::string_view action) {
  if (result <= 0) throw_libcrypto_error(action);
}

template <class T>
T* check(T* result, std::string_view action) {
  if (result == nullptr) throw_libcrypto_error(action);
  return result;
}

}  // namespace lanekem::detail
