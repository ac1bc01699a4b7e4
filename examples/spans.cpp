// A key exchange on the caller's buffers, with no exceptions.

#include <array>
#include <cstdint>
#include <cstdio>
#include <lanekem/ml_kem.hpp>

int main() {
  using kem = lanekem::ml_kem_1024;
  std::array<std::uint8_t, kem::public_key_size> ek{};
  std::array<std::uint8_t, kem::ciphertext_size> ct{};
  lanekem::secret<kem::private_key_size> dk;  // any buffer will do, but these wipe themselves
  lanekem::shared_secret sent;
  lanekem::shared_secret received;

  const bool ok = kem::keygen(ek, dk.writable_bytes()) &&
                  kem::encapsulate(ek, ct, sent.writable_bytes()) &&
                  kem::decapsulate(dk.bytes(), ct, received.writable_bytes());
  if (!ok || sent != received) return 1;
  std::puts("Both sides hold the same secret");
}
