// The instruction set of plain C++, which is also the one of constant expressions. It is the
// definition of the primitives: the other headers here do the same with intrinsics.
//
// Each is a short loop of fixed length, which compilers turn into whatever vectors the target has.
#pragma once

#include "../prelude.hpp"

#define LANEKEM_KERNEL constexpr
#define LANEKEM_FLATTEN

namespace lanekem::detail::inline LANEKEM_UNIT::portable {

// The most stack that an operation's frames take, beyond its large locals.
inline constexpr std::size_t stack_of_kernels = by_optimisation(4096, 12288);

// Keccak's word: that of as many states as one permutation handles.
using keccak_word = std::uint64_t;
inline constexpr bool lone_job_is_faster_in_scalar = true;

inline constexpr std::size_t width = 8;
inline constexpr std::size_t segment_width = width;

// How many vectors the NTT works on at a time, in registers.
inline constexpr std::size_t block_vectors = 8;

// Coefficients. Arithmetic on them wraps.
struct vec {
  std::int16_t lanes[width];
};

// One 32-bit sum for each two neighbouring lanes.
struct pair_sums {
  std::int32_t sums[width / 2];
};

#define LANEKEM_EACH_LANE(expression)                        \
  vec result;                                                \
  for (std::size_t i = 0; i < width; ++i) {                  \
    result.lanes[i] = static_cast<std::int16_t>(expression); \
  }                                                          \
  return result

constexpr vec splat(std::int16_t value) { LANEKEM_EACH_LANE(value); }
constexpr vec load(const std::int16_t* from) { LANEKEM_EACH_LANE(from[i]); }
constexpr void store(std::int16_t* to, vec a) {
  for (std::size_t i = 0; i < width; ++i) to[i] = a.lanes[i];
}

constexpr vec add(vec a, vec b) { LANEKEM_EACH_LANE(a.lanes[i] + b.lanes[i]); }
constexpr vec sub(vec a, vec b) { LANEKEM_EACH_LANE(a.lanes[i] - b.lanes[i]); }
constexpr vec bit_and(vec a, vec b) { LANEKEM_EACH_LANE(a.lanes[i] & b.lanes[i]); }
constexpr vec bit_or(vec a, vec b) { LANEKEM_EACH_LANE(a.lanes[i] | b.lanes[i]); }
constexpr vec bit_xor(vec a, vec b) { LANEKEM_EACH_LANE(a.lanes[i] ^ b.lanes[i]); }
constexpr vec mul_low(vec a, vec b) { LANEKEM_EACH_LANE(a.lanes[i] * b.lanes[i]); }
constexpr vec mul_high(vec a, vec b) { LANEKEM_EACH_LANE((a.lanes[i] * b.lanes[i]) >> 16); }

// round(a * b / 2^15)
constexpr vec mul_high_rounded(vec a, vec b) {
  LANEKEM_EACH_LANE((a.lanes[i] * b.lanes[i] + (1 << 14)) >> 15);
}

template <unsigned Bits>
constexpr vec shift_left(vec a) {
  LANEKEM_EACH_LANE(a.lanes[i] << Bits);
}

// Shifts zeros in.
template <unsigned Bits>
constexpr vec shift_right(vec a) {
  LANEKEM_EACH_LANE(static_cast<std::uint16_t>(a.lanes[i]) >> Bits);
}

constexpr vec hidden(vec a) {
  hide(a);
  return a;
}

// All ones in the negative lanes, and zero in the others.
constexpr vec sign_mask(vec a) {
  for (std::int16_t& lane : a.lanes) lane = static_cast<std::int16_t>(lane >> 15);
  return hidden(a);
}

// Zero if and only if every lane is.
constexpr std::uint32_t any_bits(vec a) {
  std::uint32_t bits = 0;
  for (const std::int16_t lane : a.lanes) bits |= static_cast<std::uint16_t>(lane);
  return bits;
}

// The number of set bits, in lanes below 16.
constexpr vec count_ones(vec a) {
  return sub(sub(a, shift_right<1>(a)), add(shift_right<2>(a), shift_right<3>(a)));
}

// Lanes 0 and 1 trade places, as do 2 and 3, and so on.
constexpr vec swap_neighbours(vec a) { LANEKEM_EACH_LANE(a.lanes[i ^ 1]); }

// Within each segment, takes two lanes from a, two from b, and so on: a gets the first half of that
// sequence, and b the second.
constexpr void zip(vec& a, vec& b) {
  const vec from[2] = {a, b};
  LANEKEM_UNROLL
  for (std::size_t i = 0; i < 2 * width; ++i) {
    (i < width ? a : b).lanes[i % width] = from[i / 2 % 2].lanes[i / 4 * 2 + i % 2];
  }
}

constexpr void unzip(vec& a, vec& b) {
  const vec from[2] = {a, b};
  LANEKEM_UNROLL
  for (std::size_t i = 0; i < 2 * width; ++i) {
    (i / 2 % 2 == 0 ? a : b).lanes[i / 4 * 2 + i % 2] = from[i / width].lanes[i % width];
  }
}

// The second segment of a trades places with the first of b, where there are two.
constexpr void trade_segments(vec& /*a*/, vec& /*b*/) {}

// sums + a0 b0 + a1 b1, for each two neighbouring lanes.
constexpr pair_sums add_dot(pair_sums sums, vec a, vec b) {
  LANEKEM_UNROLL
  for (std::size_t i = 0; i < width; ++i) sums.sums[i / 2] += a.lanes[i] * b.lanes[i];
  return sums;
}

constexpr pair_sums dot(vec a, vec b) { return add_dot({}, a, b); }

// The halves of the sums, with those of `even` in the even lanes and those of `odd` between them.
template <unsigned Shift>
constexpr vec halves(pair_sums even, pair_sums odd) {
  vec result;
  LANEKEM_UNROLL
  for (std::size_t i = 0; i < width; ++i) {
    result.lanes[i] = static_cast<std::int16_t>((i % 2 == 0 ? even : odd).sums[i / 2] >> Shift);
  }
  return result;
}

constexpr vec low_halves(pair_sums even, pair_sums odd) { return halves<0>(even, odd); }
constexpr vec high_halves(pair_sums even, pair_sums odd) { return halves<16>(even, odd); }

// Where field `first` begins in its byte, in a string of D-bit fields.
template <unsigned D>
constexpr unsigned bit_offset(std::size_t first) {
  return width * D % 8 == 0 ? 0 : first * D % 8;
}

template <unsigned D, class Bytes>
LANEKEM_INLINE constexpr vec unpack_from(Bytes bytes, std::size_t first) {
  std::size_t next = first * D / 8;
  std::uint32_t window = std::uint32_t{bytes[next++]} >> bit_offset<D>(first);
  unsigned bits = 8 - bit_offset<D>(first);
  vec result;
  LANEKEM_UNROLL
  for (std::int16_t& lane : result.lanes) {
    for (; bits < D; bits += 8) window |= std::uint32_t{bytes[next++]} << bits;
    lane = static_cast<std::int16_t>(window & ((1U << D) - 1));
    window >>= D;
    bits -= D;
  }
  return result;
}

// The D-bit fields of a little-endian bit string, from field `first` on. It touches no other byte.
template <unsigned D>
constexpr vec unpack(const std::uint8_t* bytes, std::size_t first) {
  const vec fields = unpack_from<D>(bytes, first);
  return D <= 6 ? hidden(fields) : fields;  // Or a field with few values becomes a branch.
}

// The same from words that are `Stride` apart, for D = 12 or 16.
template <unsigned D, std::size_t Stride>
constexpr vec unpack_words(const std::uint64_t* words, std::size_t first) {
  static_assert(Stride == 1);
  return unpack_from<D>(bytes_of_words{words}, first);
}

// The reverse of unpack, for lanes below 2^D. The vectors of a string must come in order.
template <unsigned D>
constexpr void pack(std::uint8_t* bytes, std::size_t first, vec a) {
  bytes += first * D / 8;
  unsigned bits = bit_offset<D>(first);
  std::uint32_t window = bits == 0 ? 0 : *bytes;
  LANEKEM_UNROLL
  for (const std::int16_t lane : a.lanes) {
    window |= std::uint32_t{static_cast<std::uint16_t>(lane)} << bits;
    for (bits += D; bits >= 8; bits -= 8, window >>= 8) {
      *bytes++ = static_cast<std::uint8_t>(window);
    }
  }
  if (bits != 0) *bytes = static_cast<std::uint8_t>(window);
}

// Which lanes are below q, in whatever form suits the next function.
constexpr vec mark_below_q(vec a) { LANEKEM_EACH_LANE(a.lanes[i] < q ? 1 : 0); }

// Writes the marked lanes, and returns their end. It may write a whole vector.
constexpr std::int16_t* append_marked_vartime(std::int16_t* to, vec a, vec marks) {
  LANEKEM_UNROLL
  for (std::size_t i = 0; i < width; ++i) {
    *to = a.lanes[i];
    to += marks.lanes[i];
  }
  return to;
}

#undef LANEKEM_EACH_LANE

#include "../generic/all.inl"

}  // namespace lanekem::detail::inline LANEKEM_UNIT::portable
