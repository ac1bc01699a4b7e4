// Runs the benchmarks on the backend that LANEKEM_BACKEND names, or else on each that the CPU runs.
// The options are Google Benchmark's, such as --benchmark_filter=avx2/ntt.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <set>
#include <string>
#include <string_view>

#include "bench.hpp"

namespace {

int run_on_active_backend(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;
  bench::add_operations();
  bench::add_parts();
  benchmark::RunSpecifiedBenchmarks();
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  if (std::getenv("LANEKEM_BACKEND") != nullptr) return run_on_active_backend(argc, argv);

  for (int i = 1; i < argc; ++i) {
    if (std::string_view(argv[i]).starts_with("--benchmark_out=")) {
      std::fputs("One file holds one backend's results: set LANEKEM_BACKEND too.\n", stderr);
      return EXIT_FAILURE;
    }
  }
  // A process picks its backend once, so each backend gets its own.
  const auto& names = lanekem::detail::backend_names;
  for (const std::string_view name : std::set(std::begin(names), std::end(names))) {
    const pid_t child = fork();
    if (child == 0) {
      setenv("LANEKEM_BACKEND", std::string(name).c_str(), 1);
      return lanekem::backend() == name ? run_on_active_backend(argc, argv) : EXIT_SUCCESS;
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) return EXIT_FAILURE;
  }
}
