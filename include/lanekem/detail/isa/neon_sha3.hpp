// AArch64 with the SHA3 instructions, which run Keccak on two states.
#pragma once

#include <arm_neon.h>

#include <concepts>

#include "../prelude.hpp"
#include "neon_vectors.hpp"

#define LANEKEM_KERNEL inline
#define LANEKEM_FLATTEN LANEKEM_UNROLL

// GCC 12 offers these instructions only with an architecture's name, and then inlines nothing that
// was declared under the unit's own flags, its intrinsics included. So the region holds the
// permutation alone, and spells out the four instructions.
#if defined(__clang__)
LANEKEM_BEGIN_TARGET("sha3")
#else
LANEKEM_BEGIN_TARGET("arch=armv8.2-a+sha3")
#endif
namespace lanekem::detail::inline LANEKEM_UNIT::neon_sha3 {

using keccak_word = uint64x2_t;

// Each is volatile, to keep them in order: a round needs all 32 registers, and spills in any other.

LANEKEM_INLINE inline keccak_word xor3(keccak_word a, keccak_word b, keccak_word c) {
  asm volatile("eor3 %0.16b, %1.16b, %2.16b, %3.16b" : "=w"(a) : "w"(a), "w"(b), "w"(c));
  return a;
}

// a ^ rotate_left(b, 1)
LANEKEM_INLINE inline keccak_word xor_rotated(keccak_word a, keccak_word b) {
  asm volatile("rax1 %0.2d, %1.2d, %2.2d" : "=w"(a) : "w"(a), "w"(b));
  return a;
}

// rotate_left(a ^ b, Bits)
template <int Bits>
LANEKEM_INLINE inline keccak_word rotated_xor(keccak_word a, keccak_word b) {
  asm volatile("xar %0.2d, %1.2d, %2.2d, %3" : "=w"(a) : "w"(a), "w"(b), "n"(-Bits & 63));
  return a;
}

// a ^ (~b & c)
LANEKEM_INLINE inline keccak_word xor_unless(keccak_word a, keccak_word b, keccak_word c) {
  asm volatile("bcax %0.16b, %1.16b, %2.16b, %3.16b" : "=w"(a) : "w"(a), "w"(c), "w"(b));
  return a;
}

// Theta, rho and pi for word I of the state, then for the word that it displaces, and so on. Each
// goes to the register that the one before has left, as pi is a single cycle on all but word 0.
template <std::size_t I>
LANEKEM_INLINE inline void move_words(keccak_word* moved, const keccak_word* state,
                                      const keccak_word* theta) {
  constexpr std::size_t from = (I % 5 + 3 * (I / 5)) % 5 + 5 * (I % 5);
  constexpr std::size_t column = from % 5;
  moved[I] = rotated_xor<keccak_rotations[from]>(state[from], theta[column]);
  if constexpr (from != 1 && from != 0) move_words<from>(moved, state, theta);
}

inline constexpr const std::uint64_t* round_constants = keccak_round_constants.data();

// It is more constrained than that of generic/keccak.inl, and so takes its place for two states.
template <std::same_as<keccak_word> Word>
LANEKEM_NOINLINE void keccak_permute(std::uint64_t* words) {
  Word a[keccak_words];
  LANEKEM_UNROLL
  for (std::size_t i = 0; i < keccak_words; ++i) __builtin_memcpy(&a[i], words + 2 * i, 16);

#if !defined(__clang__)  // In a loop GCC spills, and in a straight line Clang does.
  LANEKEM_UNROLL
#endif
  for (std::size_t round = 0; round < keccak_rounds; ++round) {
    Word parity[5];
    LANEKEM_UNROLL
    for (std::size_t x = 0; x < 5; ++x) parity[x] = xor3(a[x], a[x + 5], a[x + 10]);
    LANEKEM_UNROLL
    for (std::size_t x = 0; x < 5; ++x) parity[x] = xor3(parity[x], a[x + 15], a[x + 20]);

    Word theta[5];
    theta[1] = xor_rotated(parity[0], parity[2]);
    theta[3] = xor_rotated(parity[2], parity[4]);
    theta[0] = xor_rotated(parity[4], parity[1]);
    theta[2] = xor_rotated(parity[1], parity[3]);
    theta[4] = xor_rotated(parity[3], parity[0]);

    Word b[keccak_words];
    move_words<0>(b, a, theta);
    move_words<1>(b, a, theta);

    LANEKEM_UNROLL
    for (std::size_t y = 0; y < keccak_words; y += 5) {
      a[y + 0] = xor_unless(b[y + 0], b[y + 1], b[y + 2]);
      a[y + 1] = xor_unless(b[y + 1], b[y + 2], b[y + 3]);
      a[y + 2] = xor_unless(b[y + 2], b[y + 3], b[y + 4]);
      a[y + 3] = xor_unless(b[y + 3], b[y + 4], b[y + 0]);
      a[y + 4] = xor_unless(b[y + 4], b[y + 0], b[y + 1]);
    }
    a[0] ^= round_constants[round];
  }

  LANEKEM_UNROLL
  for (std::size_t i = 0; i < keccak_words; ++i) __builtin_memcpy(words + 2 * i, &a[i], 16);
}

}  // namespace lanekem::detail::inline LANEKEM_UNIT::neon_sha3
LANEKEM_END_TARGET

namespace lanekem::detail::inline LANEKEM_UNIT::neon_sha3 {

using namespace neon_vectors;  // NOLINT(google-build-using-namespace)

inline constexpr bool lone_job_is_faster_in_scalar = false;

#include "../generic/all.inl"

}  // namespace lanekem::detail::inline LANEKEM_UNIT::neon_sha3
