// The table of algorithms, for programs that choose one at run time. Link with lanekem::openssl.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include <lanekem/openssl/bytes.hpp>
#include <lanekem/openssl/detail/erased.hpp>
#include <lanekem/openssl/error.hpp>
#include <lanekem/random.hpp>

namespace lanekem {

// A borrowed random generator, for use as a parameter. By default, the system's.
class generator_ref {
 public:
  generator_ref() = default;

  template <class Generator>
    requires(!std::same_as<std::remove_cvref_t<Generator>, generator_ref> &&
             random_generator<std::remove_reference_t<Generator>> &&
             std::is_object_v<std::remove_reference_t<Generator>>)
  generator_ref(Generator&& generator) noexcept  // NOLINT(bugprone-forwarding-reference-overload)
      : state_(std::addressof(generator)), call_([](const void* state, byte_buffer out) -> bool {
          using pointer = std::remove_reference_t<Generator>*;
          return (*static_cast<pointer>(const_cast<void*>(state)))(out);
        }) {}

  [[nodiscard]] bool operator()(byte_buffer out) const {
    return call_ != nullptr ? call_(state_, out) : system_random{}(out);
  }

 private:
  const void* state_ = nullptr;
  bool (*call_)(const void*, byte_buffer) = nullptr;
};

// A row of the table. Rows are constants, so their addresses identify them.
//
// The functions work on key bytes, which is the faster way for a key used once; any_key.hpp has
// keys to hold. They throw error_code::wrong_length or unsupported. They return false, and zero
// their outputs, if a key fails its check or the generator fails. Buffers must not overlap.
struct algorithm {
  std::string_view name;      // data() is also a C string, as for `alias` and `oid`
  std::string_view alias;     // or empty
  std::string_view oid;       // dotted; empty if the algorithm has no PEM or DER form
  std::uint16_t hpke_kem_id;  // 0 if HPKE does not define it

  std::size_t public_key_size;
  std::size_t private_key_size;  // expanded; X-Wing's private key is its seed
  std::size_t ciphertext_size;
  std::size_t shared_secret_size;
  std::size_t seed_size;
  std::size_t encapsulation_seed_size;

  // Bare encryption has the KEM's public key and ciphertext sizes.
  std::size_t pke_private_key_size;  // 0 without has_pke()
  static constexpr std::size_t pke_seed_size = 32;
  static constexpr std::size_t pke_message_size = 32;
  static constexpr std::size_t pke_coins_size = 32;

  detail::erased_operations code;

  [[nodiscard]] bool has_long_keys() const noexcept { return code.encapsulate_long != nullptr; }
  [[nodiscard]] bool has_pke() const noexcept { return code.pke_keygen != nullptr; }

  // False for a wrong length too.
  [[nodiscard]] bool check_public_key(byte_view ek) const;
  [[nodiscard]] bool check_private_key(byte_view dk) const;

  [[nodiscard]] bool keygen(byte_buffer ek, byte_buffer dk, generator_ref generator = {}) const;
  void keygen_derand(byte_view seed, byte_buffer ek, byte_buffer dk) const;  // d, then z
  [[nodiscard]] bool encapsulate(byte_view ek, byte_buffer ct, byte_buffer ss,
                                 generator_ref generator = {}) const;
  [[nodiscard]] bool encapsulate_derand(byte_view m, byte_view ek, byte_buffer ct,
                                        byte_buffer ss) const;
  [[nodiscard]] bool decapsulate(byte_view dk, byte_view ct, byte_buffer ss) const;

  // Kyber's secrets of any length.
  [[nodiscard]] bool encapsulate_long(byte_view ek, byte_buffer ct, byte_buffer key,
                                      generator_ref generator = {}) const;
  [[nodiscard]] bool encapsulate_long_derand(byte_view m, byte_view ek, byte_buffer ct,
                                             byte_buffer key) const;
  [[nodiscard]] bool decapsulate_long(byte_view dk, byte_view ct, byte_buffer key) const;

  // Kyber's bare encryption, which is not secure against chosen ciphertexts.
  [[nodiscard]] bool pke_keygen(byte_buffer pk, byte_buffer sk, generator_ref generator = {}) const;
  void pke_keygen_derand(byte_view seed, byte_buffer pk, byte_buffer sk) const;
  [[nodiscard]] bool pke_encrypt(byte_view pk, byte_view message, byte_view coins,
                                 byte_buffer ct) const;
  void pke_decrypt(byte_view sk, byte_view ct, byte_buffer message) const;

  // What to report when one of the above refuses a key.
  [[nodiscard]] error invalid_public_key() const;
  [[nodiscard]] error invalid_private_key() const;
};

// ML-KEM-512, -768 and -1024, X-Wing, then the earlier versions, newest first.
[[nodiscard]] std::span<const algorithm* const> algorithms() noexcept;

// Names match without regard to case, '-' or '_'.
[[nodiscard]] const algorithm* find_algorithm(std::string_view name) noexcept;  // or null
[[nodiscard]] const algorithm& algorithm_named(std::string_view name);  // or throws unknown_name

// The rows of the standard algorithms, for callers that need no search.
namespace rows {
extern const algorithm ml_kem_512, ml_kem_768, ml_kem_1024, x_wing;

// The hybrid groups of TLS 1.3. They are not in algorithms(): their secrets are two secrets side
// by side, which is safe only inside a protocol that hashes its transcript.
extern const algorithm x25519_ml_kem_768, secp256r1_ml_kem_768, secp384r1_ml_kem_1024;
}  // namespace rows

}  // namespace lanekem
