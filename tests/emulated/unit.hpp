// What main.cpp sees of the two builds of unit.cpp.
#pragma once

#include <lanekem/ml_kem.hpp>

using kem = lanekem::ml_kem_768;
using sent = lanekem::encapsulation<kem::ciphertext_size>;

// The fault itself: it has one name in both units, so the linker keeps either copy.
inline double shared_between_units(double x) { return x * x; }

namespace plain {
bool works();
kem::private_key generate();
sent encapsulate(const kem::public_key& key);
double planted_fault(double x);
}  // namespace plain

namespace wide {
bool works();
kem::private_key generate();
sent encapsulate(const kem::public_key& key);
}  // namespace wide
