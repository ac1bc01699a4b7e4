// Usage: PROGRAM [planted]
// Runs the plain unit, and the wide one too if the CPU can. Then prints the backend.

#include <iostream>

#include "unit.hpp"

int main(int argc, char** /*argv*/) {
  if (argc > 1) return plain::planted_fault(argc) > 0 ? 0 : 1;
  if (!plain::works()) return 1;
  if (__builtin_cpu_supports("avx2")) {
    const auto key = wide::generate();
    const sent by_plain = plain::encapsulate(key.public_key());
    const auto other = plain::generate();
    const sent by_wide = wide::encapsulate(other.public_key());
    if (!wide::works() || key.decapsulate(by_plain.ciphertext) != by_plain.secret ||
        other.decapsulate(by_wide.ciphertext) != by_wide.secret) {
      return 1;
    }
  }
  std::cout << lanekem::backend() << '\n';
}
