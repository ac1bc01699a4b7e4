// The algorithms, written once. Each header of ../isa includes this file inside its own namespace
// and target region, after it has defined the primitives that portable.hpp describes, and:
//
//   LANEKEM_KERNEL   what precedes a function: `constexpr` or `inline`
//   LANEKEM_FLATTEN  what precedes a loop over vectors that are meant to stay in registers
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
#include "pke.inl"
#include "kem.inl"
#include "entry_points.inl"
// clang-format on

#undef LANEKEM_KERNEL
#undef LANEKEM_FLATTEN
