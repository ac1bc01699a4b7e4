// Usage: timing MEASUREMENTS [512|768|1024]
//
// The dudect test (Reparaz, Balasch and Verbauwhede, "Dude, is my code constant time?"): time an
// operation on two classes of input in random order, and compare the classes by Welch's t.

#include <x86intrin.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <lanekem/ml_kem.hpp>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace {

constexpr double most_t_of_constant_time = 4.5;
constexpr double least_t_of_a_leak = 10;
constexpr std::size_t batch_size = 200;  // Its inputs stay in the cache.

std::mt19937_64 generator{std::random_device{}()};

void randomise(std::span<std::uint8_t> bytes) {
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(generator());
}

class welch_test {
 public:
  void add(bool second_class, double time) {
    moments& m = classes_[second_class ? 1 : 0];
    const double deviation = time - m.mean;
    m.mean += deviation / ++m.count;
    m.squares += deviation * (time - m.mean);
  }

  [[nodiscard]] double t() const {
    const auto& [a, b] = classes_;
    if (std::min(a.count, b.count) < 1000) return 0;  // Too few to be normally distributed.
    return (a.mean - b.mean) / std::sqrt(a.variance_of_mean() + b.variance_of_mean());
  }

 private:
  struct moments {
    double count = 0, mean = 0, squares = 0;
    [[nodiscard]] double variance_of_mean() const { return squares / (count - 1) / count; }
  };
  std::array<moments, 2> classes_;
};

struct measurement {
  std::uint32_t ticks;
  bool second_class;
};

// The largest |t| over all measurements and over those below each of several percentiles, which
// crops the long tail that interrupts and other programs add.
double largest_t(const std::vector<measurement>& measurements) {
  std::vector<std::uint32_t> sorted(measurements.size());
  std::ranges::transform(measurements, sorted.begin(), &measurement::ticks);
  std::ranges::sort(sorted);
  double largest = 0;
  for (const double kept : {0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.999, 1.0}) {
    const auto last = static_cast<std::size_t>(kept * static_cast<double>(sorted.size() - 1));
    welch_test test;
    for (const auto [ticks, second_class] : measurements) {
      if (ticks <= sorted[last]) test.add(second_class, ticks);
    }
    largest = std::max(largest, std::abs(test.t()));
  }
  return largest;
}

// Each input is a copy of one of two, which are made alike for both classes, so that the classes
// differ in their values and in nothing that the cache or the branch predictor could remember.
template <class Input, class Make, class Operation>
double measure(std::size_t count, Make make_both, Operation operation) {
  std::vector<Input> inputs(batch_size);
  std::vector<measurement> measurements((count + batch_size - 1) / batch_size * batch_size);
  for (std::size_t first = 0; first < measurements.size(); first += batch_size) {
    const std::span batch = std::span(measurements).subspan(first, batch_size);
    for (std::size_t i = 0; i < batch_size; ++i) {
      const std::array<Input, 2> both = make_both();
      const std::size_t chosen = generator() & 1;
      batch[i].second_class = chosen == 1;
      inputs[i] = both[chosen];
    }
    for (std::size_t i = 0; i < batch_size; ++i) {
      _mm_lfence();
      const std::uint64_t start = __rdtsc();
      _mm_lfence();
      const auto result = operation(inputs[i]);
      asm volatile("" : : "r"(&result) : "memory");
      _mm_lfence();
      batch[i].ticks = static_cast<std::uint32_t>(__rdtsc() - start);
    }
  }
  return largest_t(measurements);
}

template <class Kem>
class timing_tests {
 public:
  timing_tests() : key_(Kem::private_key::generate()) {
    const auto expanded = key_.bytes();
    std::ranges::copy(expanded.bytes(), dk_.begin());
    for (ciphertext& c : valid_) c = key_.public_key().encapsulate().ciphertext;
    for (private_key_bytes& dk : others_) {
      dk = dk_;
      const auto other = Kem::private_key::generate().bytes();
      std::copy_n(other.bytes().begin(), Kem::public_key_size - 32, dk.begin());
      randomise(std::span(dk).last(32));
    }
  }

  bool run(std::size_t count) {
    const auto valid_and_invalid = [&] {
      std::array<ciphertext, 2> both{any_of(valid_), any_of(valid_)};
      // Half are one bit away from a valid one, and half decrypt to another message.
      both[1][generator() % Kem::ciphertext_size] ^= 1;
      if ((generator() & 1) != 0) randomise(std::span(both[1]).last(128));
      return both;
    };
    const auto decapsulate = [&](const ciphertext& c) { return key_.decapsulate(c); };

    // Both classes have one public key, as the time to sample its matrix depends on it.
    const auto fixed_and_random_key = [&] { return std::array{others_[0], any_of(others_)}; };
    const auto decapsulate_under = [&](const private_key_bytes& dk) {
      message secret;
      if (!Kem::decapsulate(dk, valid_[0], secret)) std::abort();
      return secret;
    };

    const auto fixed_and_random_message = [] {
      std::array<message, 2> both{};
      randomise(both[1]);
      return both;
    };
    const auto encapsulate = [&](const message& m) {
      return key_.public_key().encapsulate_derand(m);
    };

    // As if the comparison with the re-encryption stopped at the first difference.
    const auto right_and_wrong = [&] { return std::array{valid_[0], any_of(valid_)}; };
    const auto exit_early = [&](const ciphertext& c) {
      const auto same = std::ranges::mismatch(c, valid_[0]).in1 - c.begin();
      asm volatile("" : : "r"(same));
      return decapsulate(c);
    };

    const std::size_t few = std::min<std::size_t>(count, 200'000);
    report("planted early exit", few, measure<ciphertext>(few, right_and_wrong, exit_early), true);
    report("decapsulation, valid against invalid", count,
           measure<ciphertext>(count, valid_and_invalid, decapsulate));
    report("decapsulation, fixed against random s and z", count,
           measure<private_key_bytes>(count, fixed_and_random_key, decapsulate_under));
    report("encapsulation, fixed against random m", count,
           measure<message>(count, fixed_and_random_message, encapsulate));
    return passed_;
  }

 private:
  using ciphertext = typename Kem::ciphertext;
  using private_key_bytes = std::array<std::uint8_t, Kem::private_key_size>;
  using message = std::array<std::uint8_t, 32>;

  static const auto& any_of(const auto& pool) { return pool[generator() % pool.size()]; }

  void report(const char* test, std::size_t count, double t, bool leaks = false) {
    const bool passed = leaks ? t > least_t_of_a_leak : t < most_t_of_constant_time;
    std::printf("%-6s %s on %s, %-44s %9zu measurements  |t| = %6.2f, to be %s %.1f\n",
                passed ? "ok" : "FAILED", std::string(Kem::name).c_str(),
                std::string(lanekem::backend()).c_str(), test, count, t, leaks ? "over" : "under",
                leaks ? least_t_of_a_leak : most_t_of_constant_time);
    std::fflush(stdout);
    passed_ = passed_ && passed;
  }

  typename Kem::private_key key_;
  private_key_bytes dk_;
  std::vector<ciphertext> valid_ = std::vector<ciphertext>(1024);
  std::vector<private_key_bytes> others_ = std::vector<private_key_bytes>(1024);
  bool passed_ = true;
};

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  char* end = nullptr;
  const std::size_t count = words.empty() ? 0 : std::strtoull(words[0].c_str(), &end, 10);
  const std::string size = words.size() > 1 ? words[1] : "768";
  if (count >= 10'000 && count <= 1'000'000'000 && *end == '\0') {
    if (size == "512") return timing_tests<lanekem::ml_kem_512>().run(count) ? 0 : 1;
    if (size == "768") return timing_tests<lanekem::ml_kem_768>().run(count) ? 0 : 1;
    if (size == "1024") return timing_tests<lanekem::ml_kem_1024>().run(count) ? 0 : 1;
  }
  std::fputs("Give a number of measurements, from 10000 to 1000000000, then 512, 768 or 1024.\n",
             stderr);
  return 2;
}
