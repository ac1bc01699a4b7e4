// A hash job's way through a sponge, one block at a time. The sponge's words are `Stride` apart, so
// that it can be one lane of an interleaved state.

template <std::size_t Stride>
LANEKEM_INLINE LANEKEM_KERNEL void clear_sponge(std::uint64_t* sponge) {
  LANEKEM_FLATTEN
  for (std::size_t i = 0; i < keccak_words; ++i) sponge[i * Stride] = 0;
}

template <std::size_t Stride>
LANEKEM_INLINE LANEKEM_KERNEL void absorb_words(std::uint64_t* sponge, const std::uint8_t* bytes,
                                                std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) sponge[i * Stride] ^= load_word(bytes + 8 * i);
}

// Comes before each permutation.
template <std::size_t Stride>
LANEKEM_KERNEL void absorb_block(std::uint64_t* sponge, hash_job& job) {
  if (job.absorbed) return;
  std::size_t filled = 0;
  if (std::exchange(job.has_seed, false)) {
    filled = 4;
    absorb_words<Stride>(sponge, job.seed, filled);
  }
  const std::size_t count = std::min<std::size_t>(job.rate_words - filled, job.data_size / 8U);
  absorb_words<Stride>(sponge + filled * Stride, job.data, count);
  job.data += 8 * count;
  job.data_size = static_cast<std::uint16_t>(job.data_size - 8 * count);
  filled += count;

  if (filled < job.rate_words) {
    sponge[filled * Stride] ^= job.last_word;
    sponge[(job.rate_words - 1U) * Stride] ^= last_padding_bit;
    job.absorbed = true;
  }
}

// Comes after each permutation.
template <std::size_t Stride, uniform_sampler Sampler>
LANEKEM_KERNEL void squeeze_block(const std::uint64_t* sponge, hash_job& job) {
  if (!job.absorbed) return;
  if (job.function == hash_function::xof) {
    xof_block block;
    LANEKEM_FLATTEN
    for (std::size_t i = 0; i < xof_block::size / 8; ++i) {
      store_word(block.bytes + 8 * i, sponge[i * Stride]);
    }
    sample_uniform_vartime<Sampler>(block, job);
    return;
  }

  std::uint8_t* const output = job.output;
  const std::size_t size = std::min(job.output_size, std::size_t{8} * job.rate_words);
  for (std::size_t i = 0; i < size / 8; ++i) store_word(output + 8 * i, sponge[i * Stride]);
  for (std::size_t i = size / 8 * 8; i < size; ++i) {
    output[i] = static_cast<std::uint8_t>(sponge[i / 8 * Stride] >> (i % 8 * 8));
  }
  job.output += size;
  job.output_size -= size;
  job.done = job.output_size == 0;
}

// Takes a job to its end on the scalar permutation, from wherever its sponge stands.
template <uniform_sampler Sampler>
LANEKEM_NOINLINE LANEKEM_KERNEL void finish_alone(std::uint64_t* sponge, hash_job& job) {
  while (!job.done) {
    absorb_block<1>(sponge, job);
    keccak_permute<std::uint64_t>(sponge);
    squeeze_block<1, Sampler>(sponge, job);
  }
}
