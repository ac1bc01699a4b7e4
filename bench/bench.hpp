#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <string>

#include <lanekem/backend.hpp>

#include "cycle_counter.hpp"
#include "race/timing.hpp"

namespace bench {

using race::input_count;

// Each adds its benchmarks, on the active backend.
void add_operations();
void add_parts();

// Times call(i), with i going round the inputs.
template <class Call>
void add(const std::string& name, Call call) {
  const auto run = [call](benchmark::State& state) {
    const cycle_counter counter;
    std::size_t calls = 0;
    for ([[maybe_unused]] auto iteration : state) {
      call(calls++ % input_count);
      benchmark::ClobberMemory();
    }
    if (const auto cycles = counter.count()) {
      state.counters["cycles"] = {static_cast<double>(cycles), benchmark::Counter::kAvgIterations};
    }
  };
  benchmark::RegisterBenchmark((std::string(lanekem::backend()) + "/" + name).c_str(), run);
}

}  // namespace bench
