#pragma once

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

// This thread's cycles in user space. Most virtual machines cannot count them: the count is then 0.
class cycle_counter {
 public:
  cycle_counter() {
    perf_event_attr event{};
    event.size = sizeof event;
    event.type = PERF_TYPE_HARDWARE;
    event.config = PERF_COUNT_HW_CPU_CYCLES;
    event.exclude_kernel = event.exclude_hv = 1;
    file_ = static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, 0));
  }
  cycle_counter(const cycle_counter&) = delete;
  cycle_counter& operator=(const cycle_counter&) = delete;
  ~cycle_counter() { close(file_); }

  [[nodiscard]] std::uint64_t count() const {
    std::uint64_t cycles = 0;
    return read(file_, &cycles, sizeof cycles) == sizeof cycles ? cycles : 0;
  }

 private:
  int file_;
};
