// Keccak-f[1600] (FIPS 202), on one state or on several at once. A `Word` holds the same word of
// each state, and a state array holds 25 such words.

// Keccak's operations on one state. Each instruction set overloads them for its `keccak_word`.
LANEKEM_INLINE LANEKEM_KERNEL void load_words(std::uint64_t& word, const std::uint64_t* from) {
  word = *from;
}
LANEKEM_INLINE LANEKEM_KERNEL void store_words(std::uint64_t* to, std::uint64_t word) {
  *to = word;
}
LANEKEM_INLINE LANEKEM_KERNEL std::uint64_t bit_xor(std::uint64_t a, std::uint64_t b) {
  return a ^ b;
}
LANEKEM_INLINE LANEKEM_KERNEL std::uint64_t chi(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  return a ^ (~b & c);
}
template <int Bits>
LANEKEM_INLINE LANEKEM_KERNEL std::uint64_t rotate_left(std::uint64_t a) {
  return a << Bits | a >> (-Bits & 63);
}

// Theta, rho and pi for the word that lands in column X of row Y.
template <std::size_t X, std::size_t Y, class Word>
LANEKEM_INLINE LANEKEM_KERNEL Word moved_word(const Word* state, const Word* theta) {
  constexpr std::size_t column = (X + 3 * Y) % 5;
  constexpr std::size_t index = column + 5 * X;
  return rotate_left<keccak_rotations[index]>(bit_xor(state[index], theta[column]));
}

// Row Y of the next state. Its words join the next round's parities while they are in registers.
template <std::size_t Y, class Word>
LANEKEM_INLINE LANEKEM_KERNEL void keccak_row(Word* next, const Word* state, const Word* theta,
                                              Word* parity, std::uint64_t round_constant) {
  const Word b[5] = {moved_word<0, Y>(state, theta), moved_word<1, Y>(state, theta),
                     moved_word<2, Y>(state, theta), moved_word<3, Y>(state, theta),
                     moved_word<4, Y>(state, theta)};
  LANEKEM_UNROLL
  for (std::size_t x = 0; x < 5; ++x) {
    Word word = chi(b[x], b[(x + 1) % 5], b[(x + 2) % 5]);
    if (x == 0 && Y == 0) word = bit_xor(word, round_constant);
    next[x + 5 * Y] = word;
    parity[x] = Y == 0 ? word : bit_xor(parity[x], word);
  }
}

template <class Word>
LANEKEM_INLINE LANEKEM_KERNEL void keccak_round(Word* next, const Word* state, Word* parity,
                                                std::uint64_t round_constant) {
  Word theta[5];
  LANEKEM_UNROLL
  for (std::size_t x = 0; x < 5; ++x) {
    theta[x] = bit_xor(parity[(x + 4) % 5], rotate_left<1>(parity[(x + 1) % 5]));
  }
  keccak_row<0>(next, state, theta, parity, round_constant);
  keccak_row<1>(next, state, theta, parity, round_constant);
  keccak_row<2>(next, state, theta, parity, round_constant);
  keccak_row<3>(next, state, theta, parity, round_constant);
  keccak_row<4>(next, state, theta, parity, round_constant);
}

// Permutes sizeof(Word) / 8 states, whose words are interleaved.
template <class Word>
LANEKEM_NOINLINE LANEKEM_KERNEL void keccak_permute(std::uint64_t* words) {
  constexpr std::size_t states = sizeof(Word) / 8;
  Word even[keccak_words];
  Word odd[keccak_words];
  Word parity[5];
  LANEKEM_UNROLL
  for (std::size_t i = 0; i < keccak_words; ++i) {
    load_words(even[i], words + i * states);
    parity[i % 5] = i < 5 ? even[i] : bit_xor(parity[i % 5], even[i]);
  }
  for (std::size_t round = 0; round < keccak_rounds; round += 2) {
    keccak_round(odd, even, parity, keccak_round_constants[round]);
    keccak_round(even, odd, parity, keccak_round_constants[round + 1]);
  }
  LANEKEM_UNROLL
  for (std::size_t i = 0; i < keccak_words; ++i) store_words(words + i * states, even[i]);
}
