// The C++ calls that C and Python are measured against.
#pragma once

#include <array>
#include <cstddef>

namespace race {

// With the system's randomness, on a different key at each call.
inline constexpr std::array workloads{
    "generate",     // a private key object, and its public key's bytes
    "import_enc",   // a public key object from bytes, and one encapsulation
    "encaps_held",  // on key objects
    "decaps_held",
    "keygen",  // on key bytes
    "encaps",      "decaps",
};

}  // namespace race

// Runs a workload of ML-KEM-768 or -1024 on each of race::input_count inputs.
extern "C" void race_cpp_pass(int size, std::size_t workload);
