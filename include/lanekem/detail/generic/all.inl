// The algorithms, written once. Each header of ../isa includes this file inside its own namespace
// and target region, after it has defined the primitives that scalar.hpp describes, and:
//
//   LANEKEM_KERNEL          what precedes a function: `constexpr` or `inline`
//   LANEKEM_UNROLL_IF_WIDE  what precedes a loop over a polynomial: LANEKEM_UNROLL or nothing
//
// The standard headers come from ../prelude.hpp, before the region begins.

// clang-format off
#include "keccak.inl"
#include "arithmetic.inl"
#include "ntt.inl"
#include "multiply.inl"
#include "codec.inl"
#include "sampling.inl"
#include "sponge.inl"
#include "lanes.inl"
#include "sources.inl"
#include "streams.inl"
#include "pke.inl"
#include "kem.inl"
#include "entry_points.inl"
// clang-format on

#undef LANEKEM_KERNEL
#undef LANEKEM_UNROLL_IF_WIDE
