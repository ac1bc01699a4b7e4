// EVP code as one writes it for OpenSSL 3.5, under the configuration of docs/tls.md.
#include <gtest/gtest.h>
#include <openssl/decoder.h>
#include <openssl/encoder.h>
#include <openssl/evp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <latch>
#include <thread>

#include <lanekem/openssl/algorithm.hpp>

#include "endpoints.hpp"
#include "support/hex.hpp"

namespace lanekem::test {
namespace {

using key = owned<EVP_PKEY>;
using context = owned<EVP_PKEY_CTX>;

struct field {
  const char* name;
  bytes value;
};

// The result points into `fields`.
std::vector<OSSL_PARAM> parameters(std::vector<field>& fields) {
  std::vector<OSSL_PARAM> list(fields.size() + 1);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    auto& [name, value] = fields[i];
    list[i] = OSSL_PARAM_construct_octet_string(name, value.data(), value.size());
  }
  return list;
}

context context_for(const char* name, const char* query = nullptr) {
  return {EVP_PKEY_CTX_new_from_name(nullptr, name, query), EVP_PKEY_CTX_free};
}

context context_for(const key& subject, const char* query = nullptr) {
  return {EVP_PKEY_CTX_new_from_pkey(nullptr, subject.get(), query), EVP_PKEY_CTX_free};
}

// These give null or nothing on failure.

key next_key(const context& generator) {
  EVP_PKEY* made = nullptr;
  EVP_PKEY_generate(generator.get(), &made);
  return {made, EVP_PKEY_free};
}

key generate(const char* name, const char* query = nullptr) {
  const auto generator = context_for(name, query);
  EVP_PKEY_keygen_init(generator.get());
  return next_key(generator);
}

key from_data(const char* name, std::vector<field> fields) {
  const auto importer = context_for(name);
  EVP_PKEY* made = nullptr;
  EVP_PKEY_fromdata_init(importer.get());
  EVP_PKEY_fromdata(importer.get(), &made, EVP_PKEY_KEYPAIR, parameters(fields).data());
  return {made, EVP_PKEY_free};
}

bytes get(const key& subject, const char* name) {
  std::size_t size = 0;
  if (EVP_PKEY_get_octet_string_param(subject.get(), name, nullptr, 0, &size) != 1) return {};
  bytes value(size);
  EVP_PKEY_get_octet_string_param(subject.get(), name, value.data(), size, &size);
  return value;
}

struct encapsulation {
  bytes secret, ciphertext;
};

encapsulation next_encapsulation(const context& sender) {
  std::size_t ct = 0;
  std::size_t ss = 0;
  EVP_PKEY_encapsulate(sender.get(), nullptr, &ct, nullptr, &ss);
  encapsulation made{bytes(ss), bytes(ct)};
  if (EVP_PKEY_encapsulate(sender.get(), made.ciphertext.data(), &ct, made.secret.data(), &ss) != 1)
    return {};
  return made;
}

encapsulation encapsulate(const key& peer, const char* query = nullptr) {
  const auto sender = context_for(peer, query);
  EVP_PKEY_encapsulate_init(sender.get(), nullptr);
  return next_encapsulation(sender);
}

bytes decapsulate(const key& own, const bytes& ct, const char* query = nullptr) {
  const auto recipient = context_for(own, query);
  bytes secret(100);
  std::size_t size = secret.size();
  const bool done =
      EVP_PKEY_decapsulate_init(recipient.get(), nullptr) == 1 &&
      EVP_PKEY_decapsulate(recipient.get(), secret.data(), &size, ct.data(), ct.size()) == 1;
  secret.resize(done ? size : 0);
  return secret;
}

void expect_exchange(const key& peer, const key& own, const char* sender = nullptr,
                     const char* recipient = nullptr) {
  const auto [secret, ciphertext] = encapsulate(peer, sender);
  ASSERT_GE(secret.size(), 32U);
  EXPECT_EQ(decapsulate(own, ciphertext, recipient), secret);
}

// Empties the error queue.
std::string reasons() {
  std::string text;
  while (const auto code = ERR_get_error()) {
    if (const char* reason = ERR_reason_error_string(code)) text += std::string(reason) + ";";
  }
  return text;
}

bool failed_with(const char* reason) { return reasons().find(reason) != std::string::npos; }

bytes with_last_bit_flipped(bytes value) {
  value.back() ^= 1;
  return value;
}

constexpr const char* built_in = "provider=default";
bool openssl_has_ml_kem() { return OpenSSL_version_num() >= 0x30500000; }

class every_type : public testing::TestWithParam<const char*> {
 protected:
  const char* name = GetParam();
  key own = generate(name);
  key peer = from_data(name, {{"pub", get(own, "pub")}});
};
class ml_kem : public every_type {};

const auto ml_kem_names = testing::Values("ML-KEM-512", "ML-KEM-768", "ML-KEM-1024");
INSTANTIATE_TEST_SUITE_P(pure, ml_kem, ml_kem_names);
INSTANTIATE_TEST_SUITE_P(pure, every_type, ml_kem_names);
INSTANTIATE_TEST_SUITE_P(hybrid, every_type,
                         testing::Values("X25519MLKEM768", "SecP256r1MLKEM768",
                                         "SecP384r1MLKEM1024"));

TEST_P(every_type, is_ours_without_being_asked_for) {
  EXPECT_EQ(provider_of(own.get()), "lanekem");
  const auto sender = context_for(peer);
  ASSERT_EQ(EVP_PKEY_encapsulate_init(sender.get(), nullptr), 1);
  EXPECT_STREQ(OSSL_PROVIDER_get0_name(EVP_PKEY_CTX_get0_provider(sender.get())), "lanekem");
  expect_exchange(peer, own);
}

TEST_P(every_type, survives_export_and_import) {
  expect_exchange(peer, from_data(name, {{"priv", get(own, "priv")}}));
  OSSL_PARAM* exported = nullptr;
  ASSERT_EQ(EVP_PKEY_todata(own.get(), EVP_PKEY_PUBLIC_KEY, &exported), 1);
  EXPECT_STREQ(exported[0].key, "pub");
  EXPECT_EQ(exported[1].key, nullptr);
  OSSL_PARAM_free(exported);
}

TEST_P(every_type, copies_outlive_their_originals) {
  const key copy(EVP_PKEY_dup(own.get()), EVP_PKEY_free);
  EXPECT_EQ(EVP_PKEY_eq(copy.get(), peer.get()), 1);
  EXPECT_EQ(EVP_PKEY_eq(copy.get(), generate(name).get()), 0);
  auto sender = context_for(own);
  EVP_PKEY_encapsulate_init(sender.get(), nullptr);
  sender.reset(EVP_PKEY_CTX_dup(sender.get()));
  own.reset();
  const auto [secret, ciphertext] = next_encapsulation(sender);
  ASSERT_FALSE(secret.empty());
  EXPECT_EQ(decapsulate(copy, ciphertext), secret);
}

TEST_P(every_type, a_public_key_has_nothing_private) {
  EXPECT_EQ(get(peer, "priv"), bytes{});
  EXPECT_EQ(get(peer, "seed"), bytes{});
  EXPECT_EQ(decapsulate(peer, encapsulate(peer).ciphertext), bytes{});
  EXPECT_TRUE(failed_with("wrong kind of key"));
  EXPECT_EQ(EVP_PKEY_public_check(context_for(peer).get()), 1);
  EXPECT_EQ(EVP_PKEY_pairwise_check(context_for(peer).get()), 0);
  EXPECT_EQ(EVP_PKEY_pairwise_check(context_for(own).get()), 1);
}

TEST_P(every_type, a_key_cannot_be_changed) {
  const bytes other = get(generate(name), "encoded-pub-key");
  EXPECT_NE(EVP_PKEY_set1_encoded_public_key(own.get(), other.data(), other.size()), 1);
  expect_exchange(peer, own);
}

TEST_P(every_type, refuses_bad_keys) {
  const bytes ek = get(own, "pub");
  EXPECT_EQ(from_data(name, {}), nullptr);
  EXPECT_EQ(from_data(name, {{"pub", {ek.begin(), ek.end() - 1}}}), nullptr);
  EXPECT_TRUE(failed_with("wrong length"));
  EXPECT_EQ(from_data(name, {{"pub", bytes(ek.size(), 0xff)}}), nullptr);
  EXPECT_TRUE(failed_with("invalid key"));
  EXPECT_EQ(from_data(name, {{"priv", get(generate(name), "priv")}, {"pub", ek}}), nullptr);
  EXPECT_TRUE(failed_with("invalid key"));
}

TEST_P(every_type, never_writes_past_a_short_buffer) {
  auto [secret, ciphertext] = encapsulate(peer);
  const auto operation = context_for(own);
  const auto encapsulates_into = [&](std::size_t ct, std::size_t ss) {
    bytes ct_buffer(ct);
    bytes ss_buffer(ss);
    return EVP_PKEY_encapsulate(operation.get(), ct_buffer.data(), &ct, ss_buffer.data(), &ss);
  };
  EVP_PKEY_encapsulate_init(operation.get(), nullptr);
  EXPECT_EQ(encapsulates_into(ciphertext.size() - 1, secret.size()), 0);
  EXPECT_EQ(encapsulates_into(ciphertext.size(), secret.size() - 1), 0);
  EXPECT_EQ(encapsulates_into(ciphertext.size() + 1, secret.size() + 1), 1);

  EVP_PKEY_decapsulate_init(operation.get(), nullptr);
  std::size_t size = secret.size() - 1;
  EXPECT_EQ(EVP_PKEY_decapsulate(operation.get(), secret.data(), &size, ciphertext.data(),
                                 ciphertext.size()),
            0);
  EXPECT_TRUE(failed_with("wrong length"));
}

TEST_P(every_type, threads_share_a_key) {
  std::vector<std::jthread> threads(4);
  for (auto& thread : threads) {
    thread = std::jthread([this] {
      for (int i = 0; i < 5; ++i) expect_exchange(peer, own);
    });
  }
}

// libcrypto moves each key to the other provider, by export and import.
TEST_P(ml_kem, keys_move_to_and_from_the_one_built_in) {
  if (!openssl_has_ml_kem()) GTEST_SKIP() << "this OpenSSL has no ML-KEM";
  expect_exchange(own, own, nullptr, built_in);
  const key theirs = generate(name, built_in);
  expect_exchange(theirs, theirs, built_in, "provider=lanekem");
}

TEST_P(every_type, agrees_with_the_one_built_in) {
  if (!openssl_has_ml_kem()) GTEST_SKIP() << "this OpenSSL has no ML-KEM";
  const key theirs = generate(name, built_in);
  ASSERT_EQ(provider_of(theirs.get()), "default");
  expect_exchange(peer, own, built_in);
  expect_exchange(from_data(name, {{"pub", get(theirs, "encoded-pub-key")}}), theirs);
  for (const char* figure : {"bits", "security-bits", "max-size", "security-category"}) {
    int ours = 0;
    int expected = -1;
    EVP_PKEY_get_int_param(own.get(), figure, &ours);
    EVP_PKEY_get_int_param(theirs.get(), figure, &expected);
    EXPECT_EQ(ours, expected) << figure;
  }
}

// OpenSSL makes this one of whichever ML-KEM it finds.
TEST(other_algorithms, a_hybrid_that_only_openssl_has_still_works) {
  if (!openssl_has_ml_kem()) GTEST_SKIP() << "this OpenSSL has no ML-KEM";
  const key own = generate("X448MLKEM1024");
  expect_exchange(from_data("X448MLKEM1024", {{"pub", get(own, "encoded-pub-key")}}), own);
}

TEST_P(ml_kem, gives_the_bytes_of_the_library_and_uses_given_randomness_once) {
  const algorithm& kem = algorithm_named(name);
  std::vector<field> seed = {{"seed", bytes(64, 1)}};
  std::vector<field> ikme = {{"ikme", bytes(32, 2)}};
  bytes ek(kem.public_key_size), dk(kem.private_key_size), ct(kem.ciphertext_size), ss(32);
  kem.keygen_derand(seed[0].value, ek, dk);
  ASSERT_TRUE(kem.encapsulate_derand(ikme[0].value, ek, ct, ss));

  const auto generator = context_for(name);
  EVP_PKEY_keygen_init(generator.get());
  ASSERT_EQ(EVP_PKEY_CTX_set_params(generator.get(), parameters(seed).data()), 1);
  const key seeded = next_key(generator);
  EXPECT_EQ(get(seeded, "seed"), seed[0].value);
  EXPECT_EQ(get(seeded, "priv"), dk);
  EXPECT_EQ(get(seeded, "pub"), ek);
  EXPECT_NE(get(next_key(generator), "pub"), ek);

  const auto sender = context_for(seeded);
  ASSERT_EQ(EVP_PKEY_encapsulate_init(sender.get(), parameters(ikme).data()), 1);
  const auto first = next_encapsulation(sender);
  EXPECT_EQ(first.ciphertext, ct);
  EXPECT_EQ(first.secret, ss);
  EXPECT_NE(next_encapsulation(sender).ciphertext, ct);

  const bytes wrong = with_last_bit_flipped(ct);
  ASSERT_TRUE(kem.decapsulate(dk, wrong, ss));
  EXPECT_EQ(decapsulate(seeded, wrong), ss);
}

TEST_P(ml_kem, a_seed_must_fit_and_agree_with_the_rest) {
  const bytes seed = get(own, "seed");
  const bytes dk = get(own, "priv");
  expect_exchange(peer, from_data(name, {{"seed", seed}, {"priv", dk}, {"pub", get(own, "pub")}}));
  EXPECT_EQ(get(from_data(name, {{"priv", dk}}), "seed"), bytes{});
  EXPECT_EQ(from_data(name, {{"seed", with_last_bit_flipped(seed)}, {"priv", dk}}), nullptr);

  std::vector<field> too_short = {{"seed", bytes(63)}, {"ikme", bytes(31)}};
  const auto operation = context_for(own);
  EXPECT_NE(EVP_PKEY_encapsulate_init(operation.get(), parameters(too_short).data()), 1);
  EVP_PKEY_keygen_init(operation.get());
  EXPECT_NE(EVP_PKEY_CTX_set_params(operation.get(), parameters(too_short).data()), 1);
}

TEST_P(ml_kem, goes_through_the_raw_and_der_functions) {
  const bytes ek = get(own, "pub");
  const key raw(EVP_PKEY_new_raw_public_key_ex(nullptr, name, nullptr, ek.data(), ek.size()),
                EVP_PKEY_free);
  const owned<BIO> file(BIO_new(BIO_s_mem()), BIO_free_all);
  ASSERT_EQ(i2d_PUBKEY_bio(file.get(), raw.get()), 1);
  const key public_key(d2i_PUBKEY_bio(file.get(), nullptr), EVP_PKEY_free);
  ASSERT_EQ(i2d_PKCS8PrivateKey_bio(file.get(), own.get(), EVP_aes_128_cbc(), "horse", 5, nullptr,
                                    nullptr),
            1);
  const key private_key(
      d2i_PKCS8PrivateKey_bio(file.get(), nullptr, nullptr, const_cast<char*>("horse")),
      EVP_PKEY_free);
  expect_exchange(public_key, private_key);
}

TEST(key_files, an_unknown_cipher_writes_nothing) {
  const key own = generate("ML-KEM-768");
  const owned<OSSL_ENCODER_CTX> encoder(
      OSSL_ENCODER_CTX_new_for_pkey(own.get(), EVP_PKEY_KEYPAIR, "PEM", "PrivateKeyInfo", nullptr),
      OSSL_ENCODER_CTX_free);
  const owned<BIO> file(BIO_new(BIO_s_mem()), BIO_free_all);
  OSSL_ENCODER_CTX_set_cipher(encoder.get(), "ROT13", nullptr);
  EXPECT_EQ(OSSL_ENCODER_to_bio(encoder.get(), file.get()), 0);
  EXPECT_EQ(BIO_pending(file.get()), 0);
}

TEST(key_files, a_decoder_takes_only_the_type_asked_for) {
  unsigned char* der = nullptr;
  const int size = i2d_PUBKEY(generate("ML-KEM-768").get(), &der);
  for (const std::string name : {"ML-KEM-512", "ML-KEM-768"}) {
    EVP_PKEY* found = nullptr;
    const owned<OSSL_DECODER_CTX> decoder(
        OSSL_DECODER_CTX_new_for_pkey(&found, "DER", nullptr, name.c_str(), 0, nullptr, nullptr),
        OSSL_DECODER_CTX_free);
    const owned<BIO> file(BIO_new_mem_buf(der, size), BIO_free_all);
    EXPECT_EQ(OSSL_DECODER_from_bio(decoder.get(), file.get()), name == "ML-KEM-768");
    EVP_PKEY_free(found);
  }
  OPENSSL_free(der);
}

TEST(key_files, printing_parameters_prints_no_key) {
  const owned<BIO> file(BIO_new(BIO_s_mem()), BIO_free_all);
  EVP_PKEY_print_params(file.get(), generate("ML-KEM-768").get(), 0, nullptr);
  EXPECT_LT(BIO_pending(file.get()), 100);
}

TEST(names, are_those_of_openssl) {
  for (const char* alias :
       {"ml-kem-768", "MLKEM768", "id-alg-ml-kem-768", "2.16.840.1.101.3.4.4.2"}) {
    const key own = generate(alias);
    EXPECT_EQ(EVP_PKEY_is_a(own.get(), "ML-KEM-768"), 1) << alias;
  }
}

// As nginx's workers are made.
TEST(randomness, differs_after_a_fork) {
  ASSERT_NE(generate("ML-KEM-768"), nullptr);
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const pid_t child = fork();
  const bytes seed = get(generate("ML-KEM-768"), "seed");
  if (child == 0) _exit(write(ends[1], seed.data(), seed.size()) != 64);
  close(ends[1]);
  bytes childs_seed(64);
  EXPECT_EQ(read(ends[0], childs_seed.data(), 64), 64);
  EXPECT_NE(childs_seed, seed);
  close(ends[0]);
  waitpid(child, nullptr, 0);
}

TEST(library_contexts, each_loads_and_unloads_its_own_provider) {
  for (int i = 0; i < 2; ++i) {
    const owned<OSSL_LIB_CTX> library(OSSL_LIB_CTX_new(), OSSL_LIB_CTX_free);
    ASSERT_EQ(OSSL_LIB_CTX_load_config(library.get(), std::getenv("OPENSSL_CONF")), 1);
    const context generator(EVP_PKEY_CTX_new_from_name(library.get(), "X25519MLKEM768", nullptr),
                            EVP_PKEY_CTX_free);
    EVP_PKEY_keygen_init(generator.get());
    EXPECT_EQ(provider_of(next_key(generator).get()), "lanekem");
  }
}

// As a pool's thread does. It can release its state in the program's context, but not in ours.
TEST_P(every_type, a_thread_can_end_after_the_provider_is_unloaded) {
  owned<OSSL_LIB_CTX> library(OSSL_LIB_CTX_new(), OSSL_LIB_CTX_free);
  ASSERT_EQ(OSSL_LIB_CTX_load_config(library.get(), std::getenv("OPENSSL_CONF")), 1);
  std::latch used(1);
  std::latch unloaded(1);
  const std::jthread worker([&] {
    {
      const context generator(EVP_PKEY_CTX_new_from_name(library.get(), name, nullptr),
                              EVP_PKEY_CTX_free);
      EVP_PKEY_keygen_init(generator.get());
      const key made = next_key(generator);
      const context operation(EVP_PKEY_CTX_new_from_pkey(library.get(), made.get(), nullptr),
                              EVP_PKEY_CTX_free);
      EVP_PKEY_encapsulate_init(operation.get(), nullptr);
      EXPECT_GE(next_encapsulation(operation).secret.size(), 32U);
    }
    OPENSSL_thread_stop_ex(library.get());
    used.count_down();
    unloaded.wait();
  });
  used.wait();
  library.reset();
  unloaded.count_down();
}

}  // namespace
}  // namespace lanekem::test
