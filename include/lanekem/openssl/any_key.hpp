// Keys of an algorithm chosen at run time. Link with lanekem::openssl.
//
// Like the keys of a fixed algorithm they are checked once and immutable, so threads can share
// them. Making one allocates; copies share it; the last copy wipes it. Every failure throws
// lanekem::error. Buffers have exactly the algorithm's sizes and must not overlap.
//
// A hybrid key keeps `context` for its curve, so the context must outlive it.
#pragma once

#include <algorithm>
#include <utility>

#include <lanekem/openssl/algorithm.hpp>

namespace lanekem {

class any_public_key {
 public:
  [[nodiscard]] static any_public_key from_bytes(const lanekem::algorithm& kem, byte_view bytes,
                                                 OSSL_LIB_CTX* context = nullptr);

  [[nodiscard]] const lanekem::algorithm& algorithm() const noexcept { return *kem_; }
  // Valid while this key or a copy of it lives.
  [[nodiscard]] byte_view bytes() const noexcept { return {key_.bytes, kem_->public_key_size}; }

  void encapsulate(byte_buffer ct, byte_buffer ss, generator_ref generator = {}) const;
  void encapsulate_derand(byte_view m, byte_buffer ct, byte_buffer ss) const;

  void encapsulate_long(byte_buffer ct, byte_buffer key, generator_ref generator = {}) const;
  void encapsulate_long_derand(byte_view m, byte_buffer ct, byte_buffer key) const;

  bool operator==(const any_public_key& other) const noexcept {
    return kem_ == other.kem_ && std::ranges::equal(bytes(), other.bytes());
  }

 private:
  friend class any_private_key;
  any_public_key(const lanekem::algorithm& kem, detail::erased_public_key key) noexcept
      : kem_(&kem), key_(std::move(key)) {}

  const lanekem::algorithm* kem_;
  detail::erased_public_key key_;
};

class any_private_key {
 public:
  [[nodiscard]] static any_private_key generate(const lanekem::algorithm& kem,
                                                generator_ref generator = {},
                                                OSSL_LIB_CTX* context = nullptr);
  [[nodiscard]] static any_private_key from_seed(const lanekem::algorithm& kem, byte_view seed,
                                                 OSSL_LIB_CTX* context = nullptr);
  // From the expanded form, with every check.
  [[nodiscard]] static any_private_key from_bytes(const lanekem::algorithm& kem, byte_view bytes,
                                                  OSSL_LIB_CTX* context = nullptr);

  [[nodiscard]] const lanekem::algorithm& algorithm() const noexcept { return *public_key_.kem_; }
  // It shares this key's memory: a copy of it keeps the private key from being wiped. To outlive
  // the private key, make another with any_public_key::from_bytes.
  [[nodiscard]] const any_public_key& public_key() const noexcept { return public_key_; }

  // A key imported in expanded form has no seed, and asking for it throws unsupported.
  [[nodiscard]] bool has_seed() const;
  [[nodiscard]] secret_bytes seed() const;
  void seed(byte_buffer out) const;
  [[nodiscard]] secret_bytes bytes() const;
  void bytes(byte_buffer out) const;

  void decapsulate(byte_view ct, byte_buffer ss) const;
  void decapsulate_long(byte_view ct, byte_buffer key) const;

 private:
  any_private_key(const lanekem::algorithm& kem, detail::erased_private_key key) noexcept
      : object_(key.object), public_key_(kem, std::move(key.public_key)) {}

  const void* object_;
  any_public_key public_key_;
};

}  // namespace lanekem
