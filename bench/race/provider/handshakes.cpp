// Full TLS 1.3 handshakes, both ends on one thread and in memory, so that no network hides the cost
// of the group. OPENSSL_CONF loads the provider.
#include <vector>

#include "../timing.hpp"
#include "provider/endpoints.hpp"

namespace {

using lanekem::test::endpoints;
using lanekem::test::owned;
using lanekem::test::require;

// Returns the server's end.
owned<SSL> shake_hands(const endpoints& peers) {
  const owned<SSL> client(SSL_new(peers.client.get()), SSL_free);
  owned<SSL> server(SSL_new(peers.server.get()), SSL_free);
  BIO* near = nullptr;
  BIO* far = nullptr;
  BIO_new_bio_pair(&near, 0, &far, 0);
  SSL_set_bio(client.get(), near, near);
  SSL_set_bio(server.get(), far, far);
  SSL_connect(client.get());
  SSL_accept(server.get());
  require(SSL_connect(client.get()) == 1 && SSL_accept(server.get()) == 1, "shake hands");
  return server;
}

}  // namespace

int main() {
  const owned<OSSL_LIB_CTX> plain(OSSL_LIB_CTX_new(), OSSL_LIB_CTX_free);
  std::vector<std::string> headings = {"X25519", "hybrid"};
  std::vector<endpoints> entrants;
  entrants.emplace_back("X25519");
  entrants.emplace_back("X25519MLKEM768");
  require(lanekem::test::provider_of_exchange(shake_hands(entrants[1]).get()) == "lanekem",
          "use the provider");
  if (OpenSSL_version_num() >= 0x30500000) {
    headings.emplace_back("built in");
    entrants.emplace_back("X25519MLKEM768", plain.get());
  }

  race::heat heat;
  for (const endpoints& peers : entrants) heat.add([&](std::size_t) { shake_hands(peers); }, 16);
  std::vector<double> rates = heat.run(101);
  for (double& rate : rates) rate = 1e6 / rate;
  std::vector<double> shares = rates;
  for (double& share : shares) share /= rates[0];

  std::printf("\nHandshakes on %s, with a P-256 certificate. The hybrid is X25519MLKEM768.\n",
              OpenSSL_version(OPENSSL_VERSION));
  race::print_cells("", headings);
  race::print_row("per second", rates);
  race::print_row("ratio", shares);
  race::print_targets({shares[0], shares[1]}, {race::absent, 0.9});
}
