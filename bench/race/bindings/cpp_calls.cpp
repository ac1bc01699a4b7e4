#include "cpp_calls.hpp"

#include <cstdint>
#include <vector>

#include <lanekem/ml_kem.hpp>

#include "../timing.hpp"

namespace {

template <class Kem>
struct input {
  input() {
    const auto expanded = key.bytes();
    std::ranges::copy(expanded.bytes(), dk.begin());
  }

  typename Kem::private_key key = Kem::private_key::generate();
  typename Kem::public_key peer = key.public_key();
  std::array<std::uint8_t, Kem::public_key_size> ek = peer.bytes();
  std::array<std::uint8_t, Kem::private_key_size> dk{};
  typename Kem::ciphertext ct = peer.encapsulate().ciphertext;
};

template <class Kem>
void run(std::size_t workload) {
  static const std::vector<input<Kem>> inputs(race::input_count);
  static input<Kem> out;
  static std::array<std::uint8_t, Kem::shared_secret_size> ss;
  using in = const input<Kem>&;

  constexpr std::array<void (*)(in), race::workloads.size()> calls{
      [](in) {
        const auto key = Kem::private_key::generate();
        out.ek = key.public_key().bytes();
      },
      [](in x) { race::keep(Kem::public_key::from_bytes(x.ek)->encapsulate()); },
      [](in x) { race::keep(x.peer.encapsulate()); },
      [](in x) { race::keep(x.key.decapsulate(x.ct)); },
      [](in) { race::keep(Kem::keygen(out.ek, out.dk)); },
      [](in x) { race::keep(Kem::encapsulate(x.ek, out.ct, ss)); },
      [](in x) { race::keep(Kem::decapsulate(x.dk, x.ct, ss)); },
  };
  for (in x : inputs) calls.at(workload)(x);
}

}  // namespace

void race_cpp_pass(int size, std::size_t workload) {
  (size == 768 ? run<lanekem::ml_kem_768> : run<lanekem::ml_kem_1024>)(workload);
}
