// One fault of each kind, compiled like the library. A check that misses its fault fails.
#pragma once

#include <immintrin.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "checker.hpp"

#include <lanekem/backend.hpp>

namespace planted {

inline std::array<std::uint8_t, 64> secret;
inline std::array<volatile std::uint8_t, 256> table;
inline volatile std::uint32_t sink;

inline void branch() {
  for (const std::uint8_t byte : secret) {
    if (byte >= 128) sink = 1;
  }
}

inline void lookup() { sink = table[secret[0]]; }

[[gnu::target("avx512bw")]] inline void masked_load() {
  __mmask64 mask = 0;
  std::memcpy(&mask, secret.data(), sizeof mask);
  __m512i loaded;
  asm volatile("vmovdqu8 (%1), %0%{%2%}%{z%}" : "=v"(loaded) : "r"(&table), "Yk"(mask));
}

[[gnu::used]] inline void division() { sink = sink / (secret[0] + 1U); }

// In a layout that no search for the secret's bytes would find.
inline void coefficients_left_on_stack() {
  std::array<std::int16_t, 64> f;
  for (std::size_t i = 0; i < f.size(); ++i) f[i] = static_cast<std::int16_t>(secret[i] * 17 + 5);
  checker::use(f);
}

inline void left_in_register() { asm volatile("movdqu %0, %%xmm9" : : "m"(secret) : "xmm9"); }

inline void freed_unwiped() {
  void* const block = std::malloc(secret.size());
  checker::copy_unseen(block, secret.data(), secret.size());
  std::free(block);
}

inline void exercise() {
  // A backend that the CPU cannot run falls back to another, which must not pass for it.
  const char* const wanted = std::getenv("LANEKEM_BACKEND");
  checker::require(wanted == nullptr || lanekem::backend() == wanted);

  constexpr checker::step_options flow{.checks = checker::taint | checker::trace, .planted = true};
  constexpr checker::step_options left{.checks = checker::residue, .planted = true};
  checker::draw_secret(secret);
  checker::step("branch", flow, branch);
  checker::step("table lookup", flow, lookup);
  if (lanekem::backend() == "avx512") checker::step("masked load", flow, masked_load);
  checker::step("stack", left, coefficients_left_on_stack);
  checker::step("register", left, left_in_register);
  checker::step("heap", left, freed_unwiped);
}

}  // namespace planted
