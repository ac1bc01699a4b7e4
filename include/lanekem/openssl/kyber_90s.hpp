// Kyber-90s of rounds 2 and 3: Kyber with AES-256-CTR and SHA-2, from libcrypto, in place of
// Keccak. Link with libcrypto. If it fails, these throw std::runtime_error.
#pragma once

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string_view>

#include "../detail/basic_kyber.hpp"
#include "../detail/hash_job.hpp"
#include "../kyber.hpp"

namespace lanekem {

namespace detail {

// Computes hash jobs for one operation. Freeing the contexts wipes them.
class aes_and_sha2 {
 public:
  template <class Sample>
  void compute(hash_job& job, Sample sample) {
    if (job.function == hash_function::xof) {
      start_stream(job, 2);
      while (!job.done) read_blocks(job, sample);
    } else if (job.function == hash_function::prf) {
      start_stream(job, 1);
      read_stream({job.output, job.output_size});
    } else {
      digest(job);
    }
    job.done = true;
  }

 private:
  struct free_context {
    void operator()(EVP_CIPHER_CTX* context) const noexcept { EVP_CIPHER_CTX_free(context); }
    void operator()(EVP_MD_CTX* context) const noexcept { EVP_MD_CTX_free(context); }
  };

  static void require(bool succeeded) {
    if (!succeeded) throw std::runtime_error("libcrypto could not compute AES-256-CTR or SHA-2");
  }

  // The key is the seed. The counter block is the job's nonce, then zeros.
  void start_stream(const hash_job& job, std::size_t nonce_size) {
    std::array<std::uint8_t, 16> counter{};
    for (std::size_t i = 0; i < nonce_size; ++i) {
      counter[i] = static_cast<std::uint8_t>(job.last_word >> (8 * i));
    }
    // The matrix and the noise each keep their key schedule, since their jobs alternate.
    stream& used = job.function == hash_function::xof ? matrix_ : noise_;
    if (used.context == nullptr) {
      used.context.reset(EVP_CIPHER_CTX_new());
      require(used.context != nullptr &&
              EVP_EncryptInit_ex2(used.context.get(), EVP_aes_256_ctr(), job.seed, counter.data(),
                                  nullptr) == 1);
    } else {
      require(EVP_EncryptInit_ex2(used.context.get(), nullptr, nullptr, counter.data(), nullptr) ==
              1);
    }
    current_ = used.context.get();
  }

  void read_stream(bytes_out<> bytes) {
    std::fill(bytes.begin(), bytes.end(), std::uint8_t{0});
    int written = 0;
    require(EVP_EncryptUpdate(current_, bytes.data(), &written, bytes.data(),
                              static_cast<int>(bytes.size())) == 1);
  }

  // Three at a time, which is nearly always enough. The sampler may read three words further.
  template <class Sample>
  void read_blocks(hash_job& job, Sample sample) {
    constexpr std::size_t block_words = shake128_shape.rate_words;
    std::array<std::uint64_t, 3 * block_words + 3> words{};
    auto* const bytes = reinterpret_cast<std::uint8_t*>(words.data());
    read_stream({bytes, 8 * 3 * block_words});
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = load_word(bytes + 8 * i);
    for (std::size_t block = 0; block < 3 && !job.done; ++block) {
      sample(&words[block * block_words], job);
    }
  }

  // G is SHA-512. H and KDF are SHA-256.
  void digest(const hash_job& job) {
    const std::unique_ptr<EVP_MD_CTX, free_context> context(EVP_MD_CTX_new());
    const EVP_MD* const function = job.function == hash_function::g ? EVP_sha512() : EVP_sha256();
    require(context != nullptr && EVP_DigestInit_ex2(context.get(), function, nullptr) == 1 &&
            EVP_DigestUpdate(context.get(), job.seed, job.has_seed ? 32 : 0) == 1 &&
            EVP_DigestUpdate(context.get(), job.data, job.data_size) == 1 &&
            EVP_DigestFinal_ex(context.get(), job.output, nullptr) == 1);
  }

  struct stream {
    std::unique_ptr<EVP_CIPHER_CTX, free_context> context;
  };
  stream matrix_;
  stream noise_;
  EVP_CIPHER_CTX* current_ = nullptr;
};

template <class Round>
struct nineties : Round {
  using functions = aes_and_sha2;
  static constexpr std::size_t foreign_stack = 4096;
  static constexpr bool has_long_keys = false;  // SHA-256 is no stream.
};

struct kyber_90s_round_3 : nineties<kyber_round_3> {
  static constexpr std::array<std::string_view, 3> names{"Kyber512-90s", "Kyber768-90s",
                                                         "Kyber1024-90s"};
};

struct kyber_90s_round_2 : nineties<kyber_round_2> {
  static constexpr std::array<std::string_view, 3> names{"Kyber512-90s-r2", "Kyber768-90s-r2",
                                                         "Kyber1024-90s-r2"};
};

}  // namespace detail

using kyber_90s_512 = basic_kyber<detail::scheme<detail::kyber_90s_round_3, 2>>;
using kyber_90s_768 = basic_kyber<detail::scheme<detail::kyber_90s_round_3, 3>>;
using kyber_90s_1024 = basic_kyber<detail::scheme<detail::kyber_90s_round_3, 4>>;

using kyber_90s_r2_512 = basic_kyber<detail::scheme<detail::kyber_90s_round_2, 2>>;
using kyber_90s_r2_768 = basic_kyber<detail::scheme<detail::kyber_90s_round_2, 3>>;
using kyber_90s_r2_1024 = basic_kyber<detail::scheme<detail::kyber_90s_round_2, 4>>;

}  // namespace lanekem
