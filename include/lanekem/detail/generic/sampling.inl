// From hash output to polynomials: uniform ones for the matrix, and small ones for the noise.

// SamplePolyCBD (FIPS 203 Algorithm 8) for 2 eta bits in each lane: the ones among the low eta
// bits, less those among the others.
template <unsigned Eta>
LANEKEM_INLINE LANEKEM_KERNEL vec centred_binomial(vec bits) {
  if constexpr (Eta == 2) {  // Complementing the upper two bits counts their zeros instead.
    return sub(count_ones(bit_xor(bits, splat(0b1100))), splat(2));
  } else {
    return sub(count_ones(bit_and(bits, splat((1 << Eta) - 1))), count_ones(shift_right<Eta>(bits)));
  }
}

template <unsigned Eta>
LANEKEM_NOINLINE LANEKEM_KERNEL poly sample_noise(const std::uint8_t* bytes, coefficients& f) {
  for (std::size_t i = 0; i < degree; i += width) {
    store(f.values + i, centred_binomial<Eta>(unpack<2 * Eta>(bytes, i)));
  }
  return {f.values};
}

template <unsigned Eta>
LANEKEM_NOINLINE LANEKEM_KERNEL void add_noise(const std::uint8_t* bytes, poly f) {
  for (std::size_t i = 0; i < degree; i += width) {
    store(f.values + i, add(load(f.values + i), centred_binomial<Eta>(unpack<2 * Eta>(bytes, i))));
  }
}

// A vector of candidates for the matrix: those below q are kept.
template <uniform_sampler Sampler>
LANEKEM_INLINE LANEKEM_KERNEL vec candidates(const std::uint8_t* bytes, std::size_t i) {
  if constexpr (Sampler == uniform_sampler::twelve_bit) {
    return unpack<12>(bytes, i);
  } else {
    // Round 2 keeps v mod q if the unsigned v is below 19q. Halving both sides makes them signed.
    const vec v = unpack<16>(bytes, i);
    const vec rejected = sign_mask(sub(splat(19 * q / 2), sub(v, shift_right<1>(v))));
    constexpr std::int16_t wrap = (1 << 16) % q;
    const vec residue = canonical(add(v, bit_and(sign_mask(v), splat(wrap))));
    return add(residue, bit_and(rejected, splat(q)));
  }
}

template <uniform_sampler Sampler>
inline constexpr std::size_t candidates_in_block =
    xof_block::size * 8 / (Sampler == uniform_sampler::twelve_bit ? 12 : 16);

// Writes a block's accepted candidates and returns their number. It may write junk after them, up
// to a whole number of vectors of candidates.
template <uniform_sampler Sampler>
LANEKEM_NOINLINE LANEKEM_KERNEL std::size_t accept_vartime(const xof_block& block,
                                                           std::int16_t* accepted) {
  // All the marks come first: each is slow to arrive, and the writes would queue up behind it.
  constexpr std::size_t vectors = (candidates_in_block<Sampler> + width - 1) / width;
  vec values[vectors];
  decltype(mark_below_q(values[0])) marks[vectors];
  LANEKEM_FLATTEN
  for (std::size_t i = 0; i < vectors; ++i) {
    values[i] = candidates<Sampler>(block.bytes, i * width);
    marks[i] = mark_below_q(values[i]);
  }
  std::int16_t* next = accepted;
  LANEKEM_FLATTEN
  for (std::size_t i = 0; i < vectors; ++i) next = append_marked_vartime(next, values[i], marks[i]);
  return static_cast<std::size_t>(next - accepted);
}

// SampleNTT (FIPS 203 Algorithm 7): gives an XOF job its next block. The time depends on the bytes,
// which derive from the public rho alone.
template <uniform_sampler Sampler>
LANEKEM_KERNEL void sample_uniform_vartime(xof_block& block, hash_job& job) {
  constexpr std::size_t room_needed = (candidates_in_block<Sampler> + width - 1) / width * width;
  if constexpr (room_needed > candidates_in_block<Sampler>) {
    std::fill(block.bytes + xof_block::size, std::end(block.bytes), 0xff);  // Never accepted.
  }

  std::size_t count = 0;
  if (job.output_size >= room_needed) {
    count = accept_vartime<Sampler>(block, job.entry);
  } else {
    std::int16_t accepted[room_needed];
    count = std::min(accept_vartime<Sampler>(block, accepted), job.output_size);
    std::copy_n(accepted, count, job.entry);
  }
  job.entry += count;
  job.output_size -= count;
  job.done = job.output_size == 0;
}
