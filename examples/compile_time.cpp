// A whole key exchange, run by the compiler. docs/cpp.md lists the compiler limits that it needs.

#include <array>
#include <cstdint>
#include <cstdio>
#include <lanekem/ml_kem.hpp>

namespace {

using kem = lanekem::ml_kem_512;
using bytes_32 = std::array<std::uint8_t, 32>;

constexpr bool exchange_gives(const bytes_32& expected) {
  const bytes_32 d{1}, z{2}, m{3};  // for a test; real seeds are random and secret
  std::array<std::uint8_t, kem::public_key_size> ek{};
  std::array<std::uint8_t, kem::private_key_size> dk{};
  kem::ciphertext ct{};
  bytes_32 sent{}, received{};

  kem::keygen_derand(d, z, ek, dk);
  return kem::encapsulate_derand(m, ek, ct, sent) && kem::decapsulate(dk, ct, received) &&
         sent == expected && received == expected;
}

// The answer is kyber-py's.
static_assert(exchange_gives({0x37, 0x86, 0xda, 0x6a, 0x59, 0x01, 0xab, 0x29, 0x44, 0x2f, 0xce,
                              0xc6, 0x3d, 0x55, 0x9f, 0xd6, 0xbc, 0x77, 0xa6, 0xe9, 0x20, 0xae,
                              0x46, 0xcb, 0x17, 0x50, 0x02, 0x4f, 0x6f, 0xf0, 0x20, 0xb1}));

}  // namespace

int main() { std::puts("The exchange ran inside the compiler"); }
