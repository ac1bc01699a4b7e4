// A key exchange on key objects, with the system's randomness.

#include <iostream>
#include <lanekem/backend.hpp>
#include <lanekem/ml_kem.hpp>

int main() {
  using kem = lanekem::ml_kem_768;
  std::cout << kem::name << " on the " << lanekem::backend() << " backend\n";

  const auto alice = kem::private_key::generate();
  const auto& public_bytes = alice.public_key().bytes();
  std::cout << "Alice sends a public key of " << public_bytes.size() << " bytes\n";

  const auto peer = kem::public_key::from_bytes(public_bytes);
  if (!peer) {
    std::cerr << "The public key is malformed\n";
    return 1;
  }
  const auto [bobs_secret, ciphertext] = peer->encapsulate();
  std::cout << "Bob answers with a ciphertext of " << ciphertext.size() << " bytes\n";

  const auto alices_secret = alice.decapsulate(ciphertext);
  if (alices_secret != bobs_secret) {
    std::cerr << "The secrets differ\n";
    return 1;
  }
  std::cout << "Both now hold the same secret of " << kem::shared_secret_size << " bytes\n";
}
