// Kyber's bare encryption scheme, on one 32-byte message.
//
// It is a building block for those who design protocols. Anyone can alter its ciphertexts
// unnoticed, and whoever sees how you react to altered ones can recover the private key.
// To encrypt messages, see docs/sealing.md.

#include <array>
#include <cstdint>
#include <iostream>
#include <lanekem/kyber.hpp>

int main() {
  using pke = lanekem::kyber_768::pke;
  const lanekem::system_random random;

  std::array<std::uint8_t, pke::public_key_size> public_key{};
  lanekem::secret<pke::private_key_size> private_key;
  if (!pke::keygen(public_key, private_key.writable_bytes())) return 1;

  // The coins are as secret as the message, and serve once.
  lanekem::secret<pke::message_size> message;
  lanekem::secret<pke::coins_size> coins;
  if (!random(message.writable_bytes()) || !random(coins.writable_bytes())) return 1;

  std::array<std::uint8_t, pke::ciphertext_size> ciphertext{};
  if (!pke::encrypt(public_key, message.bytes(), coins.bytes(), ciphertext)) return 1;

  lanekem::secret<pke::message_size> decrypted;
  pke::decrypt(private_key.bytes(), ciphertext, decrypted.writable_bytes());
  if (decrypted != message) return 1;
  std::cout << "The message came back from a ciphertext of " << ciphertext.size() << " bytes\n";
}
