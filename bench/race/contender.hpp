// The one interface behind which every implementation races. A shared library offers its
// contenders through contender_at(), so that libraries that could not be linked together (two
// OpenSSLs, two builds of lanekem) meet in one process. peers/src/lib.rs mirrors this layout.
#pragma once

#include <cstddef>
#include <cstdint>

namespace race {

using byte = std::uint8_t;

// Room for any contender's key object, zero before its first use.
struct alignas(64) key_slot {
  byte storage[16 * 1024 + 64];  // not a power of two, or all keys would share their cache sets
};

// A function is null where the library has no such thing, and returns false on a refusal.
struct contender {
  const char* library;
  const char* algorithm;
  std::size_t public_key_size;
  std::size_t private_key_size;
  std::size_t ciphertext_size;

  // On keys as bytes, with the input checks of FIPS 203 if the library has them.
  bool (*keygen)(const byte* seed, byte* ek, byte* dk);
  bool (*encaps)(const byte* ek, const byte* m, byte* ct, byte* ss);
  bool (*decaps)(const byte* dk, const byte* ct, byte* ss);

  // On key objects.
  bool (*make_private)(const byte* seed, byte* ek, key_slot* key);
  bool (*decaps_held)(key_slot* key, const byte* ct, byte* ss);
  void (*drop_private)(key_slot* key);
  bool (*make_public)(const byte* ek, key_slot* key);
  bool (*encaps_held)(key_slot* key, const byte* m, byte* ct, byte* ss);
  void (*drop_public)(key_slot* key);
};

}  // namespace race

// Null past the last one.
extern "C" [[gnu::visibility("default")]] const race::contender* contender_at(std::size_t index);
