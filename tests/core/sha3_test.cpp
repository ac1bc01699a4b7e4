// SHA-3 against libcrypto's.

#include <lanekem/sha3.hpp>

#include "core/fixture.hpp"

namespace lanekem::test {
namespace {

constexpr std::size_t three_blocks = 3 * 168;

class sha3 : public seeded_test {
 protected:
  template <class Hash>
  void expect_hash(const char* algorithm) {
    const bytes data = random(three_blocks + 1);
    const bytes whole = model::digest(algorithm, data);
    for (std::size_t cut = 0; cut <= data.size(); ++cut) {
      const in head = in(data).first(cut), tail = in(data).subspan(cut);
      ASSERT_EQ(to_hex(Hash::hash(head)), to_hex(model::digest(algorithm, head))) << cut;
      ASSERT_EQ(to_hex(Hash().update(head).update(tail).digest()), to_hex(whole)) << cut;
    }
  }

  template <class Xof>
  void expect_xof(const char* algorithm) {
    const bytes data = random(three_blocks + 1);
    for (std::size_t cut = 0; cut <= data.size(); ++cut) {
      const in message = in(data).first(cut);
      bytes stream(data.size());
      Xof xof;
      xof.update(message.first(cut / 3));
      xof.update(message.subspan(cut / 3));
      xof.squeeze(out(stream).first(cut));
      xof.squeeze(out(stream).subspan(cut));
      ASSERT_EQ(stream, model::digest(algorithm, message, stream.size())) << cut;
    }
  }
};

TEST_F(sha3, sha3_256_at_every_length_and_split) { expect_hash<sha3_256>("SHA3-256"); }
TEST_F(sha3, sha3_512_at_every_length_and_split) { expect_hash<sha3_512>("SHA3-512"); }
TEST_F(sha3, shake128_at_every_length_and_split) { expect_xof<shake128>("SHAKE128"); }
TEST_F(sha3, shake256_at_every_length_and_split) { expect_xof<shake256>("SHAKE256"); }

TEST_F(sha3, one_byte_at_a_time) {
  const bytes data = random(three_blocks);
  bytes stream(three_blocks);
  shake128 xof;
  for (const std::uint8_t& byte : data) xof.update(in(&byte, 1));
  for (std::uint8_t& byte : stream) xof.squeeze(out(&byte, 1));
  EXPECT_EQ(stream, model::digest("SHAKE128", data, stream.size()));
}

TEST_F(sha3, input_may_follow_output) {
  const bytes data = random(200);
  const in head = in(data).first(50), tail = in(data).subspan(50);
  sha3_256 hash;
  EXPECT_EQ(hash.update(head).digest(), sha3_256::hash(head));
  EXPECT_EQ(hash.update(tail).digest(), sha3_256::hash(data));

  bytes stream(40);
  shake256 xof;
  xof.update(head).squeeze(stream);
  xof.update(tail).squeeze(stream);
  EXPECT_EQ(stream, model::digest("SHAKE256", data, stream.size()));
}

TEST_F(sha3, seeded_random_is_the_shake256_stream_of_its_seed) {
  const bytes seed = random(32);
  bytes stream(300);
  seeded_random source(seed);
  EXPECT_TRUE(source(out(stream).first(64)));
  EXPECT_TRUE(source(out(stream).subspan(64)));
  EXPECT_EQ(stream, model::digest("SHAKE256", seed, stream.size()));
}

TEST_F(sha3, runs_in_constant_expressions) {
  static constexpr std::array<std::uint8_t, 200> message{1, 2, 3};
  constexpr auto hash = sha3_256::hash(message);
  constexpr auto stream = [] {
    std::array<std::uint8_t, 200> result{};
    shake128 xof;
    xof.update(message);
    xof.squeeze(result);
    return result;
  }();
  EXPECT_EQ(to_hex(hash), to_hex(model::digest("SHA3-256", message)));
  EXPECT_EQ(to_hex(stream), to_hex(model::digest("SHAKE128", message, stream.size())));
}

}  // namespace
}  // namespace lanekem::test
