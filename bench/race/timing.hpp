// The stopwatch and the table of every section of the race.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace race {

// On one input, the branch predictor would learn the rejection sampler.
inline constexpr std::size_t input_count = 256;

// An empty cell. std::fmin skips it.
inline constexpr double absent = std::numeric_limits<double>::quiet_NaN();

// Keeps the compiler from dropping the work that made `value`.
template <class T>
void keep(const T& value) {
  asm volatile("" : : "r"(&value) : "memory");
}

// Times calls against each other. Each takes its turn in every pass, so that a change of clock or
// of load falls on all alike.
class heat {
 public:
  // For calls that stay on this thread, CLOCK_THREAD_CPUTIME_ID leaves out other programs' turns.
  explicit heat(clockid_t clock = CLOCK_MONOTONIC) : clock_(clock) {}

  // One pass is call(0) to call(calls - 1). Returns this entry's index in the result of run().
  template <class Call>
  std::size_t add(Call call, std::size_t calls = input_count) {
    entries_.emplace_back([call = std::move(call), calls, clock = clock_]() mutable {
      const double start = microseconds(clock);
      for (std::size_t i = 0; i < calls; ++i) call(i);
      return (microseconds(clock) - start) / static_cast<double>(calls);
    });
    return entries_.size() - 1;
  }

  // Each entry's median time per call, in microseconds. PASSES in the environment overrides
  // `passes`.
  [[nodiscard]] std::vector<double> run(std::size_t passes = 31) {
    if (const char* asked = std::getenv("PASSES")) passes = std::max(1UL, std::stoul(asked));
    std::vector<std::vector<double>> times(entries_.size());
    for (std::size_t pass = 0; pass < passes; ++pass) {
      for (std::size_t i = 0; i < entries_.size(); ++i) times[i].push_back(entries_[i]());
    }
    std::vector<double> medians;
    for (auto& entry : times) {
      std::ranges::sort(entry);
      medians.push_back(entry[passes / 2]);
    }
    return medians;
  }

 private:
  static double microseconds(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
  }

  clockid_t clock_;
  std::vector<std::function<double()>> entries_;
};

inline void print_cells(const std::string& label, const std::vector<std::string>& cells) {
  std::printf("%-28s", label.c_str());
  for (const auto& cell : cells) std::printf("%13s", cell.c_str());
  std::printf("\n");
}

inline std::string format(double value) {
  if (std::isnan(value)) return "-";
  std::string text(32, '\0');
  text.resize(static_cast<std::size_t>(std::snprintf(text.data(), text.size(), "%.2f", value)));
  return text;
}

inline void print_row(const std::string& label, const std::vector<double>& values) {
  std::vector<std::string> cells(values.size());
  std::ranges::transform(values, cells.begin(), format);
  print_cells(label, cells);
}

// A row of the least ratios aimed at, which marks those that `ratios` misses.
inline void print_targets(const std::vector<double>& ratios, const std::vector<double>& targets,
                          const std::string& label = "target") {
  std::vector<std::string> cells(targets.size());
  std::ranges::transform(ratios, targets, cells.begin(), [](double ratio, double target) {
    return (ratio < target ? "MISSED " : "") + format(target);
  });
  print_cells(label, cells);
}

}  // namespace race
