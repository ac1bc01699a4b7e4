// What one run of a subject left to be seen, and the comparison of two runs.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#include "checker.hpp"

namespace checker {

using bytes_view = std::span<const std::uint8_t>;

// Not mostly zeros or paint, in which a lone secret byte could match public data by chance.
inline bool is_varied(bytes_view bytes) {
  std::bitset<256> values;
  for (const std::uint8_t byte : bytes) values.set(byte);
  return 2 * values.count() > bytes.size();
}

// Plain data in memory shared with the child process that makes the run.
struct recording {
  struct observation {
    const char* step;
    step_options options;
    bytes_view stack, registers, freed, trace;
  };

  std::size_t steps, published_count, used;
  std::array<observation, 128> observations;
  std::array<bytes_view, 128> published;
  std::array<std::uint8_t, std::size_t{128} << 20> storage;

  bytes_view keep(const void* data, std::size_t size) {
    if (size > storage.size() - used) std::abort();
    copy_unseen(&storage[used], data, size);
    used += size;
    return {&storage[used - size], size};
  }

  // The end of the copy of public data that includes seen[index], or `index` if it is in none.
  [[nodiscard]] std::size_t end_of_public(bytes_view seen, std::size_t index) const {
    constexpr std::size_t least = 4;  // Fewer bytes could match by chance.
    for (std::size_t back = 0; back < least && back <= index; ++back) {
      const bytes_view rest = seen.subspan(index - back);
      if (rest.size() < least || !is_varied(rest.first(least))) continue;
      for (const bytes_view known : std::span(published).first(published_count)) {
        const auto* match = static_cast<const std::uint8_t*>(
            memmem(known.data(), known.size(), rest.data(), least));
        if (match == nullptr) continue;
        const bytes_view from_match(match, known.data() + known.size());
        return static_cast<std::size_t>(std::ranges::mismatch(rest, from_match).in1 - seen.begin());
      }
    }
    return index;
  }
};

// The first few offsets at which two runs differ in what no public value explains. Whatever
// depends on a secret differs, so the layout of the secret does not matter.
inline std::vector<std::size_t> secret_differences(const recording& run_a, bytes_view a,
                                                   const recording& run_b, bytes_view b) {
  constexpr std::size_t enough = 256;
  if (a.size() != b.size()) return {0};
  std::vector<std::size_t> offsets;
  if (std::ranges::equal(a, b)) return offsets;
  for (std::size_t i = 0; i < a.size() && offsets.size() < enough; ++i) {
    if (a[i] == b[i]) continue;
    const std::size_t end = std::min(run_a.end_of_public(a, i), run_b.end_of_public(b, i));
    if (end == i) {
      offsets.push_back(i);
    } else {
      i = end - 1;
    }
  }
  return offsets;
}

}  // namespace checker
