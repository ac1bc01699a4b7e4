// What X-Wing adds to the calls that it is made of. An exchange is a new key, its import by the
// sender, an encapsulation and a decapsulation.

#include <openssl/evp.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include <lanekem/openssl/any_key.hpp>
#include <lanekem/openssl/hpke.hpp>
#include <lanekem/openssl/hybrid.hpp>

#include "../timing.hpp"

namespace {

using lanekem::detail::owned;
using bytes32 = std::array<std::uint8_t, 32>;
using evp_key = owned<EVP_PKEY, EVP_PKEY_free>;

void require(bool holds) {
  if (!holds) std::abort();
}

template <std::size_t N>
std::array<std::uint8_t, N> seed_number(std::size_t i) {
  return {0, static_cast<std::uint8_t>(i), N};
}

// libcrypto's X25519, in the fewest calls and without the code under test.
struct x25519_party {
  explicit x25519_party(const bytes32& scalar)
      : key(EVP_PKEY_new_raw_private_key_ex(nullptr, "X25519", nullptr, scalar.data(), 32)) {
    std::size_t size = point.size();
    require(EVP_PKEY_get_raw_public_key(key.get(), point.data(), &size) > 0);
  }

  [[nodiscard]] bytes32 agree(const bytes32& other) const {
    const evp_key peer(
        EVP_PKEY_new_raw_public_key_ex(nullptr, "X25519", nullptr, other.data(), 32));
    const owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> exchange(EVP_PKEY_CTX_new(key.get(), nullptr));
    bytes32 secret{};
    std::size_t size = secret.size();
    require(EVP_PKEY_derive_init(exchange.get()) > 0 &&
            EVP_PKEY_derive_set_peer_ex(exchange.get(), peer.get(), 0) > 0 &&
            EVP_PKEY_derive(exchange.get(), secret.data(), &size) > 0);
    return secret;
  }

  evp_key key;
  bytes32 point{};
};

void x25519_exchange(std::size_t i) {
  const x25519_party receiver(seed_number<32>(i));
  const x25519_party sender(seed_number<32>(i + 1));
  require(sender.agree(receiver.point) == receiver.agree(sender.point));
}

template <class Kem>
void exchange(std::size_t i) {
  const auto key = Kem::private_key::from_seed(seed_number<Kem::seed_size>(i));
  const auto peer = Kem::public_key::from_bytes(key.public_key().bytes());
  const auto sent = peer->encapsulate_derand(seed_number<Kem::encapsulation_seed_size>(i));
  require(key.decapsulate(sent.ciphertext) == sent.secret);
}

void x_wing_exchange_through_the_table(std::size_t i) {
  const auto key = lanekem::any_private_key::from_seed(lanekem::rows::x_wing, seed_number<32>(i));
  const auto peer = lanekem::any_public_key::from_bytes(key.algorithm(), key.public_key().bytes());
  lanekem::x_wing::ciphertext ciphertext;
  bytes32 sent;
  bytes32 received;
  peer.encapsulate_derand(seed_number<64>(i), ciphertext, sent);
  key.decapsulate(ciphertext, received);
  require(sent == received);
}

void time_exchanges() {
  constexpr std::size_t calls = 64;
  race::heat heat;
  // Together, so that the parts too pay for taking turns in the caches.
  heat.add([](std::size_t i) { x25519_exchange(i), exchange<lanekem::ml_kem_768>(i); }, calls);
  heat.add(exchange<lanekem::x_wing>, calls);
  heat.add(x_wing_exchange_through_the_table, calls);
  const auto us = heat.run();
  const std::vector ratios{us[0] / us[1], us[0] / us[2]};
  race::print_cells("X-Wing exchange, us", {"x_wing", "table"});
  race::print_row("X25519 + ML-KEM-768", {us[0], us[0]});
  race::print_row("X-Wing", {us[1], us[2]});
  race::print_row("ratio", ratios);
  race::print_targets(ratios, {1 / 1.1, 1 / 1.1});
}

void time_short_messages() {
  race::print_cells("100-byte message, us", {"seal", "open"});
  const std::vector<std::uint8_t> plaintext(100);
  for (const auto* kem : {&lanekem::rows::ml_kem_768, &lanekem::rows::x_wing}) {
    const auto key = lanekem::any_private_key::generate(*kem);
    const auto message = lanekem::hpke::seal(key.public_key(), plaintext);
    race::heat heat;
    heat.add([&](std::size_t) { race::keep(lanekem::hpke::seal(key.public_key(), plaintext)); },
             64);
    heat.add([&](std::size_t) { race::keep(lanekem::hpke::open(key, message)); }, 64);
    race::print_row(std::string(kem->name), heat.run());
  }
}

}  // namespace

int main() {
  time_exchanges();
  std::puts("");
  time_short_messages();
}
