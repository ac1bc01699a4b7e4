// What the parts of the provider share. provider-base(7) describes the interface that they serve.
#pragma once

#include <openssl/core_dispatch.h>
#include <openssl/crypto.h>
#include <openssl/types.h>

#include <exception>
#include <memory>
#include <optional>

#include <lanekem/openssl/any_key.hpp>

namespace lanekem::provider {

// The provider, as loaded into one library context.
class instance {
 public:
  instance(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core_functions);

  // A child of the application's context: it offers the curves and the ciphers.
  [[nodiscard]] OSSL_LIB_CTX* context() const noexcept { return context_.get(); }

  // Runs `body` for a C caller. An exception becomes an entry in OpenSSL's error queue, and a
  // result of zero or null.
  template <class Body>
  auto attempt(const char* operation, Body body) const noexcept -> decltype(body()) {
    try {
      return body();
    } catch (const error& failure) {
      report(operation, failure.code(), "%s", failure.what());
    } catch (const std::exception& failure) {
      report(operation, error_code::libcrypto_failed, "%s", failure.what());
    }
    return {};
  }

  // The same, for a body that computes with a key of `kem`.
  template <class Body>
  auto attempt(const char* operation, const algorithm& kem, Body body) const noexcept {
    const auto result = attempt(operation, body);
    // libcrypto blinds these curves with a generator that it keeps for each thread and context.
    // Only this thread can release it, and 3.0 crashes if the thread ends after the context did.
    if (&kem == &rows::secp256r1_ml_kem_768 || &kem == &rows::secp384r1_ml_kem_1024) {
      OPENSSL_thread_stop_ex(context());
    }
    return result;
  }

 private:
  void report(const char* operation, error_code reason, const char* format, ...) const noexcept;

  const OSSL_CORE_HANDLE* handle_;
  OSSL_FUNC_core_new_error_fn* new_error_ = nullptr;
  OSSL_FUNC_core_set_error_debug_fn* set_error_debug_ = nullptr;
  OSSL_FUNC_core_vset_error_fn* vset_error_ = nullptr;
  std::unique_ptr<OSSL_LIB_CTX, void (*)(OSSL_LIB_CTX*)> context_;
};

// An algorithm as OpenSSL knows it, with the names and figures of its own implementation.
struct key_type {
  const algorithm& kem;
  const char* names;
  const char* tls_group;
  unsigned tls_group_id;
  int bits;
  unsigned security_bits;
  int security_category;

  [[nodiscard]] bool is_hybrid() const noexcept { return kem.oid.empty(); }
};

// clang-format off
inline constexpr key_type
    ml_kem_512{rows::ml_kem_512, "ML-KEM-512:MLKEM512:id-alg-ml-kem-512:2.16.840.1.101.3.4.4.1",
               "MLKEM512", 0x0200, 512, 128, 1},
    ml_kem_768{rows::ml_kem_768, "ML-KEM-768:MLKEM768:id-alg-ml-kem-768:2.16.840.1.101.3.4.4.2",
               "MLKEM768", 0x0201, 768, 192, 3},
    ml_kem_1024{rows::ml_kem_1024, "ML-KEM-1024:MLKEM1024:id-alg-ml-kem-1024:2.16.840.1.101.3.4.4.3",
                "MLKEM1024", 0x0202, 1024, 256, 5},
    x25519_hybrid{rows::x25519_ml_kem_768, "X25519MLKEM768",
                  "X25519MLKEM768", 0x11EC, 768, 192, 3},
    p256_hybrid{rows::secp256r1_ml_kem_768, "SecP256r1MLKEM768",
                "SecP256r1MLKEM768", 0x11EB, 768, 192, 3},
    p384_hybrid{rows::secp384r1_ml_kem_1024, "SecP384r1MLKEM1024",
                "SecP384r1MLKEM1024", 0x11ED, 1024, 256, 5};
// clang-format on

template <const key_type&... Types>
struct type_list {};
using ml_kem_types = type_list<ml_kem_512, ml_kem_768, ml_kem_1024>;
using all_types =
    type_list<x25519_hybrid, p256_hybrid, p384_hybrid, ml_kem_512, ml_kem_768, ml_kem_1024>;

// What an EVP_PKEY holds. It is filled at most once, and then threads may share it.
struct key {
  const instance& owner;
  const key_type& type;
  std::optional<any_public_key> public_part{};
  std::optional<any_private_key> private_part{};

  void hold(any_public_key part);
  void hold(any_private_key part);

  // These throw if the part is missing.
  [[nodiscard]] const any_public_key& public_key() const;
  [[nodiscard]] const any_private_key& private_key() const;

  // No standard defines a hybrid's seed, so none is handed out.
  [[nodiscard]] bool has_seed() const {
    return private_part && !type.is_hybrid() && private_part->has_seed();
  }
};

// Hands `callback` the selected parts of the key at `data`, as parameters.
int export_key(void* data, int selection, OSSL_CALLBACK* callback, void* argument);

// The tables of each operation.
const OSSL_ALGORITHM* key_managers();
const OSSL_ALGORITHM* kems();
const OSSL_ALGORITHM* encoders();
const OSSL_ALGORITHM* decoders();

// A row of a dispatch table. Naming OpenSSL's type for the function has the compiler check it.
template <class Signature>
OSSL_DISPATCH entry(int id, Signature* function) noexcept {
  return {id, reinterpret_cast<void (*)()>(function)};
}

template <class T>
void destroy(void* object) {
  delete static_cast<T*>(object);
}

inline const instance& instance_of(void* provider_context) {
  return *static_cast<const instance*>(provider_context);
}

inline constexpr int public_bit = OSSL_KEYMGMT_SELECT_PUBLIC_KEY;
inline constexpr int private_bit = OSSL_KEYMGMT_SELECT_PRIVATE_KEY;
inline constexpr int either_bit = OSSL_KEYMGMT_SELECT_KEYPAIR;
constexpr bool selects(int selection, int parts) { return (selection & parts) != 0; }

// The bytes of the parameter `name`, if it is there. Throws if it is not an octet string.
std::optional<byte_view> find_bytes(const OSSL_PARAM* parameters, const char* name);

}  // namespace lanekem::provider
