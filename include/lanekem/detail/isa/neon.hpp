// AArch64 without the SHA3 instructions.
#pragma once

#include "../prelude.hpp"
#include "neon_vectors.hpp"

#define LANEKEM_KERNEL inline
#define LANEKEM_UNROLL_IF_WIDE LANEKEM_UNROLL

namespace lanekem::detail::inline LANEKEM_UNIT::neon {

using namespace neon_vectors;  // NOLINT(google-build-using-namespace)

// Plain NEON has no rotation, so two of its lanes are slower than two scalar permutations.
using keccak_word = std::uint64_t;
inline constexpr bool lone_job_is_faster_in_scalar = true;

#include "../generic/all.inl"

}  // namespace lanekem::detail::inline LANEKEM_UNIT::neon
