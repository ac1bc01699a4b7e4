#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <lanekem/openssl/bytes.hpp>

using OSSL_LIB_CTX = struct ossl_lib_ctx_st;

namespace lanekem::detail {

struct erased_public_key {
  std::shared_ptr<const void> object;  // null if the key was refused
  const std::uint8_t* bytes = nullptr;
};

struct erased_private_key {
  const void* object = nullptr;  // null if the key was refused
  erased_public_key public_key;  // a part of `object`, and the owner of both
};

// One algorithm's code with its types erased. Callers have checked every length. Only the
// deterministic forms are here: the others draw a seed and call these.
struct erased_operations {
  using in = const std::uint8_t*;
  using out = std::uint8_t*;

  bool (*check_public_key)(in ek);
  bool (*check_private_key)(in dk);
  void (*keygen)(in seed, out ek, out dk);
  bool (*encapsulate)(in m, in ek, out ct, out ss);
  bool (*decapsulate)(in dk, in ct, out ss);

  erased_public_key (*public_key_from_bytes)(in ek, OSSL_LIB_CTX* context);
  erased_private_key (*private_key_from_bytes)(in dk, OSSL_LIB_CTX* context);
  erased_private_key (*private_key_from_seed)(in seed, OSSL_LIB_CTX* context);
  void (*held_bytes)(const void* private_key, out dk);
  bool (*held_seed)(const void* private_key, out seed);
  void (*held_encapsulate)(const void* public_key, in m, out ct, out ss);
  void (*held_decapsulate)(const void* private_key, in ct, out ss);

  // Null where the algorithm has no long keys.
  bool (*encapsulate_long)(in m, in ek, out ct, byte_buffer key);
  bool (*decapsulate_long)(in dk, in ct, byte_buffer key);
  void (*held_encapsulate_long)(const void* public_key, in m, out ct, byte_buffer key);
  void (*held_decapsulate_long)(const void* private_key, in ct, byte_buffer key);

  // Null where it has no bare encryption.
  void (*pke_keygen)(in seed, out pk, out sk);
  bool (*pke_encrypt)(in pk, in message, in coins, out ct);
  void (*pke_decrypt)(in sk, in ct, out message);
};

}  // namespace lanekem::detail
