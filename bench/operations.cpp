// Whole operations, through the public interface.
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include <lanekem/kyber.hpp>
#include <lanekem/ml_kem.hpp>
#include <lanekem/sha3.hpp>

#include "bench.hpp"

namespace bench {
namespace {

template <std::size_t N>
using bytes = std::array<std::uint8_t, N>;

void require(bool ok) {
  if (!ok) throw std::logic_error("a valid input was refused");
}

// The buffers of one exchange of a KEM or of its K-PKE.
template <class Scheme>
struct exchange {
  bytes<32> d, z, m, secret;
  bytes<Scheme::public_key_size> ek;
  bytes<Scheme::private_key_size> dk;
  bytes<Scheme::ciphertext_size> c;
};

// Seeds that are the same in every run. The rest is left to the caller.
template <class Scheme>
std::vector<exchange<Scheme>> seeded_exchanges() {
  std::vector<exchange<Scheme>> all(input_count);
  lanekem::shake128 stream;
  for (auto& e : all) {
    for (auto* seed : {&e.d, &e.z, &e.m}) stream.squeeze(*seed);
  }
  return all;
}

template <class Kem>
void add_kem() {
  static auto in = seeded_exchanges<Kem>();
  static std::vector<typename Kem::private_key> keys;
  static exchange<Kem> out;
  for (auto& e : in) {
    Kem::keygen_derand(e.d, e.z, e.ek, e.dk);
    require(Kem::encapsulate_derand(e.m, e.ek, e.c, e.secret));
    keys.push_back(Kem::private_key::from_bytes(e.dk).value());
  }

  const std::string name(Kem::name);
  add(name + "/keygen",
      [](std::size_t i) { Kem::keygen_derand(in[i].d, in[i].z, out.ek, out.dk); });
  add(name + "/encaps", [](std::size_t i) {
    require(Kem::encapsulate_derand(in[i].m, in[i].ek, out.c, out.secret));
  });
  add(name + "/decaps",
      [](std::size_t i) { require(Kem::decapsulate(in[i].dk, in[i].c, out.secret)); });
  add(name + "/encaps_held",
      [](std::size_t i) { race::keep(keys[i].public_key().encapsulate_derand(in[i].m)); });
  add(name + "/decaps_held", [](std::size_t i) { race::keep(keys[i].decapsulate(in[i].c)); });
}

template <class Kyber>
void add_pke() {
  using pke = typename Kyber::pke;
  static auto in = seeded_exchanges<pke>();
  static exchange<pke> out;
  for (auto& e : in) {
    pke::keygen_derand(e.d, e.ek, e.dk);
    require(pke::encrypt(e.ek, e.m, e.z, e.c));
  }

  const std::string name = std::string(Kyber::name) + "/pke";
  add(name + "/keygen", [](std::size_t i) { pke::keygen_derand(in[i].d, out.ek, out.dk); });
  add(name + "/encrypt",
      [](std::size_t i) { require(pke::encrypt(in[i].ek, in[i].m, in[i].z, out.c)); });
  add(name + "/decrypt", [](std::size_t i) { pke::decrypt(in[i].dk, in[i].c, out.m); });
}

}  // namespace

void add_operations() {
  add_kem<lanekem::ml_kem_512>();
  add_kem<lanekem::ml_kem_768>();
  add_kem<lanekem::ml_kem_1024>();
  add_pke<lanekem::kyber_512>();
  add_pke<lanekem::kyber_768>();
  add_pke<lanekem::kyber_1024>();
}

}  // namespace bench
