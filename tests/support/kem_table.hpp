#pragma once

// Every KEM behind one run-time interface that mirrors the library's, so that each is compiled
// once and each test is written once. Buffers are passed on as they are, never copied.

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "support/model.hpp"

namespace lanekem::test {

// Picks an overload: the system's randomness, the caller's generator, or the deterministic form.
struct from_system {};
using generator = std::function<bool(out)>;
using randomness = std::variant<from_system, generator, in>;

class any_public_key {
 public:
  virtual ~any_public_key() = default;
  virtual in encoded() const = 0;
  virtual bool equals(const any_public_key& other) const = 0;
  virtual void encapsulate(const randomness& random, out ct, out ss) const = 0;
  virtual void encapsulate_long(const randomness& random, out ct, out key) const = 0;
};

class any_private_key {
 public:
  virtual ~any_private_key() = default;
  virtual std::unique_ptr<any_private_key> copy() const = 0;
  virtual std::unique_ptr<any_public_key> public_key() const = 0;
  virtual bytes expanded() const = 0;
  virtual std::optional<bytes> seed() const = 0;
  // False if the ciphertext has the wrong length.
  virtual bool decapsulate(in ct, out ss) const = 0;
  virtual void decapsulate_long(in ct, out key) const = 0;
};

struct kem_facts {
  std::string_view name;
  std::size_t public_key_size, private_key_size, ciphertext_size;
  bool has_long_keys, has_pke;
};

class any_kem : public kem_facts {
 public:
  explicit any_kem(const kem_facts& facts) : kem_facts(facts) {}
  virtual ~any_kem() = default;

  virtual bool check_public_key(in ek) const = 0;
  virtual bool check_private_key(in dk) const = 0;
  virtual bool keygen(const randomness& random, out ek, out dk) const = 0;
  virtual bool encapsulate(const randomness& random, in ek, out ct, out ss) const = 0;
  virtual bool decapsulate(in dk, in ct, out ss) const = 0;

  virtual bool encapsulate_long(const randomness& random, in ek, out ct, out key) const = 0;
  virtual bool decapsulate_long(in dk, in ct, out key) const = 0;

  virtual bool pke_keygen(const randomness& random, out pk, out sk) const = 0;
  virtual bool pke_encrypt(in pk, in message, in coins, out ct) const = 0;
  virtual void pke_decrypt(in sk, in ct, out message) const = 0;

  // Null where the library returns an empty optional.
  virtual std::unique_ptr<any_private_key> generate(const randomness& random) const = 0;
  virtual std::unique_ptr<any_private_key> import_private_key(in dk) const = 0;
  virtual std::unique_ptr<any_public_key> import_public_key(in ek) const = 0;
};

const std::vector<const any_kem*>& all_kems();

}  // namespace lanekem::test
