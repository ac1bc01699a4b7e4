// Where K-PKE gets its matrix and its noise.

// The matrix that a key object keeps.
template <std::size_t K>
class held_matrix {
 public:
  LANEKEM_KERNEL explicit held_matrix(const matrix<K>& entries) : entries_(entries) {}

  template <class Operands>
  LANEKEM_KERNEL void add_row_times(std::size_t i, const Operands& s, ntt_poly sum) {
    inner_product<product_mode::add>(matrix_row<K>{entries_, i}, s, sum);
  }

  template <class Operands>
  LANEKEM_KERNEL ntt_poly column_times(std::size_t j, const Operands& y, coefficients& product) {
    return inner_product(matrix_column<K>{entries_, j}, y, {product.values});
  }

 private:
  const matrix<K>& entries_;
};

// A matrix on its way out of XOF. It waits for an entry only when the entry is needed.
template <class Scheme>
class sampled_matrix {
  static constexpr std::size_t k = Scheme::k;

 public:
  LANEKEM_KERNEL sampled_matrix(hashes_for<Scheme>& hashes, matrix<k>& entries)
      : hashes_(hashes), entries_(entries) {}

  LANEKEM_NOINLINE LANEKEM_KERNEL void start(bytes_in<32> rho) {
    for (std::size_t i = 0; i < k; ++i) {
      for (std::size_t j = 0; j < k; ++j) jobs_[i * k + j] = xof(rho, i, j, entries_[i][j]);
    }
    hashes_.start(jobs_);
  }

  LANEKEM_KERNEL void finish_row(std::size_t i) {
    for (std::size_t j = 0; j < k; ++j) hashes_.finish(jobs_[i * k + j]);
  }

  template <class Operands>
  LANEKEM_KERNEL void add_row_times(std::size_t i, const Operands& s, ntt_poly sum) {
    finish_row(i);
    held_matrix<k>(entries_).add_row_times(i, s, sum);
  }

  template <class Operands>
  LANEKEM_KERNEL ntt_poly column_times(std::size_t j, const Operands& y, coefficients& product) {
    for (std::size_t i = 0; i < k; ++i) hashes_.finish(jobs_[i * k + j]);
    return held_matrix<k>(entries_).column_times(j, y, product);
  }

 private:
  hashes_for<Scheme>& hashes_;
  matrix<k>& entries_;
  hash_job jobs_[k * k];
};

// The matrix of a key that is used once.
template <class Scheme>
class transient_matrix : public sampled_matrix<Scheme> {
 public:
  LANEKEM_KERNEL explicit transient_matrix(hashes_for<Scheme>& hashes)
      : sampled_matrix<Scheme>(hashes, entries_) {}

 private:
  alignas(vector_alignment) matrix<Scheme::k> entries_;
};

// Polynomial n is SamplePolyCBD(PRF(seed, n)): `Secrets` of them with eta1, then `Errors` with
// eta2.
template <class Scheme, std::size_t Secrets, std::size_t Errors>
class sampled_noise {
 public:
  LANEKEM_NOINLINE LANEKEM_KERNEL sampled_noise(hashes_for<Scheme>& hashes, bytes_in<32> seed)
      : hashes_(hashes) {
    for (std::size_t n = 0; n < Secrets + Errors; ++n) {
      const bytes_out<> bytes(bytes_ + offset(n), offset(n + 1) - offset(n));
      jobs_[n] = prf(seed, n, bytes);
    }
    hashes_.start(std::span(jobs_).first(early));
  }

  LANEKEM_KERNEL poly sample(std::size_t n, coefficients& f) {
    if (early < Secrets && n == early) hashes_.start({&jobs_[n], 1});
    hashes_.finish(jobs_[n]);
    return sample_noise<Scheme::eta1>(bytes_ + offset(n), f);
  }

  LANEKEM_KERNEL void add_error(std::size_t n, poly f) {
    hashes_.finish(jobs_[n]);
    add_noise<Scheme::eta2>(bytes_ + offset(n), f);
  }

 private:
  // On two lanes, key generation saves a step if its last short job comes after the matrix.
  static constexpr std::size_t early =
      Errors == 0 && states_in<keccak_word> == 2 ? Secrets - 1 : Secrets + Errors;

  static constexpr std::size_t offset(std::size_t n) {
    const std::size_t secrets = std::min(n, Secrets);
    return 64 * (secrets * Scheme::eta1 + (n - secrets) * Scheme::eta2);
  }

  hashes_for<Scheme>& hashes_;
  hash_job jobs_[Secrets + Errors];
  alignas(
      vector_alignment) std::uint8_t bytes_[64 * (Secrets * Scheme::eta1 + Errors * Scheme::eta2)];
};
