// For ThreadSanitizer above all: key objects hold no mutable state.

#include <latch>
#include <thread>

#include "core/fixture.hpp"

namespace lanekem::test {
namespace {

TEST_P(every_kem, one_key_serves_many_threads) {
  constexpr int thread_count = 8, exchanges = 10;
  const auto key = kem.generate(from_system());
  const auto peer = key->public_key();
  std::latch start(thread_count);

  const auto exchange = [&] {
    bytes ct(kem.ciphertext_size), sent(32), received(32);
    start.arrive_and_wait();
    for (int i = 0; i < exchanges; ++i) {
      peer->encapsulate(from_system(), ct, sent);
      EXPECT_TRUE(key->decapsulate(ct, received));
      EXPECT_EQ(received, sent);
      EXPECT_TRUE(kem.decapsulate(key->expanded(), ct, received));
      EXPECT_EQ(received, sent);
    }
  };
  std::array<std::jthread, thread_count> threads;
  for (std::jthread& thread : threads) thread = std::jthread(exchange);
}

}  // namespace
}  // namespace lanekem::test
