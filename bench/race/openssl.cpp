// OpenSSL's own ML-KEM (3.5 and later) as a contender, with every context that can be reused made
// once. It has no decapsulation from a key's bytes: importing one also runs a whole pairwise test.
#include <openssl/evp.h>
#include <openssl/params.h>

#include <array>
#include <memory>
#include <new>

#include "contender.hpp"

namespace {

using race::byte;
using race::key_slot;

using context = std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)>;

struct held_key {
  EVP_PKEY* key = nullptr;
  EVP_PKEY_CTX* operation = nullptr;  // made at first use
};

held_key& held(key_slot* slot) { return *std::launder(reinterpret_cast<held_key*>(slot)); }

void drop(key_slot* slot) {
  EVP_PKEY_CTX_free(held(slot).operation);
  EVP_PKEY_free(held(slot).key);
}

EVP_PKEY_CTX* operation(key_slot* slot, int (*init)(EVP_PKEY_CTX*, const OSSL_PARAM*)) {
  held_key& key = held(slot);
  if (key.operation == nullptr) {
    key.operation = EVP_PKEY_CTX_new_from_pkey(nullptr, key.key, nullptr);
    init(key.operation, nullptr);  // a failure shows in the operation itself
  }
  return key.operation;
}

context make_context(const char* algorithm, int (*init)(EVP_PKEY_CTX*)) {
  context made(EVP_PKEY_CTX_new_from_name(nullptr, algorithm, nullptr), EVP_PKEY_CTX_free);
  init(made.get());
  return made;
}

std::array<OSSL_PARAM, 2> octets(const char* name, const byte* bytes, std::size_t size) {
  return {OSSL_PARAM_construct_octet_string(name, const_cast<byte*>(bytes), size),
          OSSL_PARAM_construct_end()};
}

template <std::size_t Rank, std::size_t CiphertextSize>
struct ml_kem {
  static constexpr const char* name =
      std::array{"ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"}[Rank - 2];
  static constexpr std::size_t ek_size = 384 * Rank + 32;

  static bool make_private(const byte* seed, byte* ek, key_slot* slot) {
    thread_local const context generator = make_context(name, EVP_PKEY_keygen_init);
    EVP_PKEY*& key = (new (slot) held_key)->key;
    std::size_t size = ek_size;
    return EVP_PKEY_CTX_set_params(generator.get(), octets("seed", seed, 64).data()) == 1 &&
           EVP_PKEY_generate(generator.get(), &key) == 1 &&
           EVP_PKEY_get_octet_string_param(key, "encoded-pub-key", ek, size, &size) == 1;
  }

  static bool decaps_held(key_slot* slot, const byte* ct, byte* ss) {
    std::size_t size = 32;
    return EVP_PKEY_decapsulate(operation(slot, EVP_PKEY_decapsulate_init), ss, &size, ct,
                                CiphertextSize) == 1;
  }

  static bool make_public(const byte* ek, key_slot* slot) {
    thread_local const context importer = make_context(name, EVP_PKEY_fromdata_init);
    return EVP_PKEY_fromdata(importer.get(), &(new (slot) held_key)->key, EVP_PKEY_PUBLIC_KEY,
                             octets("pub", ek, ek_size).data()) == 1;
  }

  static bool encaps_held(key_slot* slot, const byte* m, byte* ct, byte* ss) {
    EVP_PKEY_CTX* encapsulation = operation(slot, EVP_PKEY_encapsulate_init);
    std::size_t ct_size = CiphertextSize;
    std::size_t ss_size = 32;
    return EVP_PKEY_CTX_set_params(encapsulation, octets("ikme", m, 32).data()) == 1 &&
           EVP_PKEY_encapsulate(encapsulation, ct, &ct_size, ss, &ss_size) == 1;
  }

  static bool encaps(const byte* ek, const byte* m, byte* ct, byte* ss) {
    key_slot slot;
    const bool ok = make_public(ek, &slot) && encaps_held(&slot, m, ct, ss);
    drop(&slot);
    return ok;
  }

  static constexpr race::contender entry{
      "OpenSSL",    name,        ek_size, 768 * Rank + 96, CiphertextSize, nullptr, encaps, nullptr,
      make_private, decaps_held, drop,    make_public,     encaps_held,    drop};
};

}  // namespace

const race::contender* contender_at(std::size_t index) {
  static constexpr std::array all{ml_kem<2, 768>::entry, ml_kem<3, 1088>::entry,
                                  ml_kem<4, 1568>::entry};
  return index < all.size() ? &all[index] : nullptr;
}
