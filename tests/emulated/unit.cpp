// Compiled twice into one program: with UNIT=plain, and with UNIT=wide and -mavx2.

#include "unit.hpp"

#include <array>
#include <cstdint>
#include <lanekem/kyber.hpp>
#include <lanekem/sha3.hpp>
#include <span>

namespace {

// As much of the interface as can be, for the linker to have two copies of.
template <class Kem>
bool uses_every_call() {
  std::array<std::uint8_t, Kem::public_key_size> ek;
  std::array<std::uint8_t, Kem::private_key_size> dk;
  typename Kem::ciphertext c;
  lanekem::shared_secret sent, received;
  lanekem::seeded_random generator(lanekem::sha3_256::hash({}));
  if (!Kem::keygen(generator, ek, dk) || !Kem::check_public_key(ek) ||
      !Kem::check_private_key(dk) || !Kem::encapsulate(ek, c, sent.writable_bytes()) ||
      !Kem::decapsulate(dk, c, received.writable_bytes()) || sent != received) {
    return false;
  }
  auto key = Kem::private_key::from_bytes(dk);
  auto peer = Kem::public_key::from_bytes(ek);
  if (!key || peer != key->public_key() || key->seed()) return false;
  if (key->decapsulate(std::span<const std::uint8_t>(c)) != sent) return false;

  const auto seed = Kem::private_key::generate().seed();
  key = Kem::private_key::from_seed(std::span<const std::uint8_t>(seed->bytes()));
  peer = key->public_key();
  const auto copy = *key;
  auto result = peer->encapsulate();
  result = peer->encapsulate(generator);
  return copy.bytes() == key->bytes() && copy.decapsulate(result.ciphertext) == result.secret;
}

}  // namespace

namespace UNIT {

bool works() {
  return uses_every_call<lanekem::ml_kem_768>() && uses_every_call<lanekem::kyber_512>();
}

kem::private_key generate() { return kem::private_key::generate(); }

sent encapsulate(const kem::public_key& key) { return key.encapsulate(); }

double planted_fault(double x) { return shared_between_units(x); }

}  // namespace UNIT
