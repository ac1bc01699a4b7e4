// The number-theoretic transform and its inverse, in place and in natural order.
//
// A block of vectors stays in registers for all the layers that lie within it.
// In the shortest layers both ends of a butterfly lie in one vector, so neighbouring vectors first
// trade lanes. One more trade than there are such layers restores the order.

inline constexpr std::size_t block_size = block_vectors * width;
inline constexpr std::size_t block_layers = std::bit_width(block_vectors) - 1;
inline constexpr std::size_t short_layers = twiddle_table<width, segment_width>::short_layers;
inline constexpr std::size_t ntt_layers = 7;
inline constexpr std::size_t outer_layers = ntt_layers - block_layers - short_layers;

// Each forward layer adds one product to a coefficient, so the transform needs no reduction.
consteval std::int64_t bound_after_ntt(std::int64_t input) {
  for (std::size_t layer = 0; layer < ntt_layers; ++layer) input += bound::after_multiply(input);
  return input;
}
static_assert(bound_after_ntt(q) <= bound::int16);

// Each inverse layer doubles the sums. They are reduced after layers 4 and 1, counting from 6 to 0.
LANEKEM_INLINE constexpr bool reduces_sums(std::size_t layer) { return layer == 4 || layer == 1; }

// The largest result of the inverse transform, or more than an int16 if any layer could overflow.
consteval std::int64_t bound_after_inverse_ntt(std::int64_t input) {
  for (std::size_t layer = ntt_layers; layer-- > 0;) {
    const std::int64_t sum = 2 * input;
    if (sum > bound::int16) return sum;
    input =
        std::max(reduces_sums(layer) ? bound::after_reduce(sum) : sum, bound::after_multiply(sum));
  }
  return input;
}

LANEKEM_INLINE LANEKEM_KERNEL void butterfly(vec& a, vec& b, const factor_row<width>& zeta) {
  const vec product = multiply(b, zeta);
  b = sub(a, product);
  a = add(a, product);
}

LANEKEM_INLINE LANEKEM_KERNEL void inverse_butterfly(vec& a, vec& b, const factor_row<width>& zeta,
                                                     std::size_t layer) {
  const vec sum = add(a, b);
  b = multiply(sub(a, b), zeta);
  a = reduces_sums(layer) ? reduce(sum) : sum;
}

// The trade before a short layer, and its reverse. Where vectors have two segments, the first such
// layer trades whole segments.
LANEKEM_INLINE LANEKEM_KERNEL void regroup(vec& a, vec& b, std::size_t layer) {
  if (segment_width < width && layer == 0) return trade_segments(a, b);
  zip(a, b);
}

LANEKEM_INLINE LANEKEM_KERNEL void ungroup(vec& a, vec& b, std::size_t layer) {
  if (segment_width < width && layer == 0) return trade_segments(a, b);
  unzip(a, b);
}

// Algorithm 9, for coefficients of magnitude at most q.
LANEKEM_NOINLINE LANEKEM_KERNEL ntt_poly ntt(poly f) {
  const auto& zetas = twiddles<width, segment_width, false>;

  // Counted in rows: for a loop in steps of `length`, Clang divides to find the trip count.
  for (std::size_t rows = 1, length = degree / 2; length >= block_size; rows *= 2, length /= 2) {
    for (std::size_t row = rows; row < 2 * rows; ++row) {
      const std::size_t start = 2 * length * (row - rows);
      LANEKEM_UNROLL_IF_WIDE
      for (std::size_t i = start; i < start + length; i += width) {
        vec a = load(f.values + i);
        vec b = load(f.values + i + length);
        butterfly(a, b, zetas.long_rows[row]);
        store(f.values + i, a);
        store(f.values + i + length, b);
      }
    }
  }

  for (std::size_t block = 0; block < degree / block_size; ++block) {
    std::int16_t* const values = f.values + block * block_size;
    vec v[block_vectors];
    LANEKEM_UNROLL
    for (std::size_t i = 0; i < block_vectors; ++i) v[i] = load(values + i * width);

    LANEKEM_UNROLL
    for (std::size_t layer = 0; layer < block_layers; ++layer) {
      const std::size_t distance = block_vectors >> (layer + 1);
      const std::size_t first_row = (degree / block_size + block) << layer;
      LANEKEM_UNROLL
      for (std::size_t i = 0; i < block_vectors; ++i) {
        if ((i & distance) != 0) continue;
        butterfly(v[i], v[i + distance],
                  zetas.long_rows[first_row + (i >> (block_layers - layer))]);
      }
    }

    LANEKEM_UNROLL
    for (std::size_t layer = 0; layer < zetas.short_rows.size(); ++layer) {
      LANEKEM_UNROLL
      for (std::size_t i = 0; i < block_vectors; i += 2) {
        regroup(v[i], v[i + 1], layer);
        butterfly(v[i], v[i + 1], zetas.short_rows[layer][(block * block_vectors + i) / 2]);
      }
    }

    LANEKEM_UNROLL
    for (std::size_t i = 0; i < block_vectors; i += 2) {
      zip(v[i], v[i + 1]);
      trade_segments(v[i], v[i + 1]);
      store(values + i * width, v[i]);
      store(values + (i + 1) * width, v[i + 1]);
    }
  }
  return {f.values};
}

// Algorithm 10, without its final division by 128: multiply.inl has folded that into the operands.
LANEKEM_NOINLINE LANEKEM_KERNEL poly inverse_ntt(ntt_poly f) {
  const auto& zetas = twiddles<width, segment_width, true>;

  for (std::size_t block = 0; block < degree / block_size; ++block) {
    std::int16_t* const values = f.values + block * block_size;
    vec v[block_vectors];
    LANEKEM_UNROLL
    for (std::size_t i = 0; i < block_vectors; i += 2) {
      v[i] = load(values + i * width);
      v[i + 1] = load(values + (i + 1) * width);
      trade_segments(v[i], v[i + 1]);
      unzip(v[i], v[i + 1]);
    }

    LANEKEM_UNROLL
    for (std::size_t done = 0; done < zetas.short_rows.size(); ++done) {
      const std::size_t layer = short_layers - 1 - done;
      LANEKEM_UNROLL
      for (std::size_t i = 0; i < block_vectors; i += 2) {
        inverse_butterfly(v[i], v[i + 1], zetas.short_rows[layer][(block * block_vectors + i) / 2],
                          outer_layers + block_layers + layer);
        ungroup(v[i], v[i + 1], layer);
      }
    }

    LANEKEM_UNROLL
    for (std::size_t done = 0; done < block_layers; ++done) {
      const std::size_t layer = block_layers - 1 - done;
      const std::size_t distance = block_vectors >> (layer + 1);
      const std::size_t first_row = (degree / block_size + block) << layer;
      LANEKEM_UNROLL
      for (std::size_t i = 0; i < block_vectors; ++i) {
        if ((i & distance) != 0) continue;
        inverse_butterfly(v[i], v[i + distance],
                          zetas.long_rows[first_row + (i >> (block_layers - layer))],
                          outer_layers + layer);
      }
    }

    LANEKEM_UNROLL
    for (std::size_t i = 0; i < block_vectors; ++i) store(values + i * width, v[i]);
  }

  for (std::size_t layer = outer_layers; layer-- > 0;) {
    const std::size_t length = degree >> (layer + 1);
    const std::size_t rows = std::size_t{1} << layer;
    for (std::size_t row = rows; row < 2 * rows; ++row) {
      const std::size_t start = 2 * length * (row - rows);
      LANEKEM_UNROLL_IF_WIDE
      for (std::size_t i = start; i < start + length; i += width) {
        vec a = load(f.values + i);
        vec b = load(f.values + i + length);
        inverse_butterfly(a, b, zetas.long_rows[row], layer);
        store(f.values + i, a);
        store(f.values + i + length, b);
      }
    }
  }
  return {f.values};
}
