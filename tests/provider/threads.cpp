// Usage: provider_threads HANDSHAKES
// Makes that many handshakes on loopback, between two client threads and two server threads. Fails
// if one does, or if the heap grows after the first tenth. OPENSSL_CONF must load the provider.
#include <arpa/inet.h>
#include <malloc.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <thread>
#include <vector>

#include "endpoints.hpp"

namespace lanekem::test {
namespace {

constexpr std::size_t connections = 2;
constexpr std::size_t rounds = 10;
// In a short run, 16 bytes a handshake.
constexpr std::size_t tolerated_growth = 16384;

// The usual group most often.
constexpr std::array groups = {"X25519MLKEM768",     "MLKEM512",       "X25519MLKEM768",
                               "SecP256r1MLKEM768",  "X25519MLKEM768", "MLKEM768",
                               "SecP384r1MLKEM1024", "X25519MLKEM768", "MLKEM1024",
                               "X25519MLKEM768"};

// One TCP connection carries many TLS sessions in turn, so that the ports do not run out.
std::array<int, 2> connect_on_loopback() {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  require(bind(listener, generic, size) == 0 && listen(listener, 1) == 0 &&
              getsockname(listener, generic, &size) == 0 && connect(client, generic, size) == 0,
          "connect");
  const int server = accept(listener, nullptr, nullptr);
  close(listener);
  const int on = 1;
  for (const int end : {client, server}) setsockopt(end, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return {client, server};
}

// Each end sends the session's number, and expects it from the other.
void converse(SSL_CTX* context, int socket, bool is_server, std::size_t number) {
  const owned<SSL> session(SSL_new(context), SSL_free);
  SSL* const ssl = session.get();
  SSL_set_fd(ssl, socket);
  require((is_server ? SSL_accept(ssl) : SSL_connect(ssl)) == 1, "shake hands");
  require(!is_server || provider_of_exchange(ssl) == "lanekem", "use the provider");
  std::size_t received = ~number;
  require(SSL_write(ssl, &number, sizeof number) > 0 &&
              SSL_read(ssl, &received, sizeof received) > 0 && received == number,
          "carry data");
  require(SSL_shutdown(ssl) == 0, "send close_notify");
  require(SSL_shutdown(ssl) == 1, "receive close_notify");
}

// New threads each time, so that whatever a thread leaves behind counts as growth. An exception in
// one ends the program.
void run_round(const std::vector<endpoints>& peers, std::size_t handshakes_per_connection) {
  std::vector<std::jthread> threads;
  for (std::size_t i = 0; i < connections; ++i) {
    const auto sockets = connect_on_loopback();
    for (const bool is_server : {false, true}) {
      threads.emplace_back([=, &peers, socket = sockets[is_server]] {
        for (std::size_t number = 0; number < handshakes_per_connection; ++number) {
          const endpoints& pair = peers[number % peers.size()];
          converse(is_server ? pair.server.get() : pair.client.get(), socket, is_server, number);
        }
        close(socket);
      });
    }
  }
}

// A sanitizer's allocator is invisible here; AddressSanitizer looks for leaks itself.
std::size_t heap_in_use() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

int run(std::size_t handshakes) {
  const std::vector<endpoints> peers(groups.begin(), groups.end());
  const std::size_t per_connection = handshakes / rounds / connections;
  std::size_t after_first = 0;
  std::printf("%10s %12s %16s\n", "handshakes", "heap, bytes", "peak memory, KiB");
  for (std::size_t round = 1; round <= rounds; ++round) {
    run_round(peers, per_connection);
    if (round == 1) after_first = heap_in_use();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::printf("%10zu %12zu %16ld\n", round * connections * per_connection, heap_in_use(),
                usage.ru_maxrss);
    std::fflush(stdout);
  }
  require(heap_in_use() <= after_first + tolerated_growth, "keep the heap from growing");
  return 0;
}

}  // namespace
}  // namespace lanekem::test

int main(int argc, char** argv) {
  lanekem::test::require(argc == 2, "find the one argument, a number of handshakes");
  return lanekem::test::run(std::stoul(argv[1]));
}
