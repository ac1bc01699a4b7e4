#include <iostream>
#include <lanekem/ml_kem.hpp>

int main() {
  using kem = lanekem::ml_kem_512;
  const auto key = kem::private_key::generate();
  const auto [secret, ciphertext] = key.public_key().encapsulate();
  std::cout << (key.decapsulate(ciphertext) == secret ? "agreed" : "differed") << '\n';
}
