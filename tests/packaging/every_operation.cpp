// Both interfaces of one parameter set, with every backend.

#include <array>
#include <cstdint>
#include <lanekem/ml_kem.hpp>

int main() {
  using kem = lanekem::ml_kem_768;
  std::array<std::uint8_t, kem::public_key_size> ek{};
  lanekem::secret<kem::private_key_size> dk;
  kem::ciphertext ct{};
  lanekem::shared_secret sent, received;
  if (!kem::keygen(ek, dk.writable_bytes()) || !kem::encapsulate(ek, ct, sent.writable_bytes()) ||
      !kem::decapsulate(dk.bytes(), ct, received.writable_bytes()) || sent != received) {
    return 1;
  }

  const auto imported = kem::private_key::from_bytes(dk.bytes());
  if (!imported || imported->decapsulate(ct) != sent) return 1;

  const auto key = kem::private_key::generate();
  const auto peer = kem::public_key::from_bytes(key.public_key().bytes());
  if (!peer) return 1;
  const auto [secret, ciphertext] = peer->encapsulate();
  return key.decapsulate(ciphertext) == secret ? 0 : 1;
}
