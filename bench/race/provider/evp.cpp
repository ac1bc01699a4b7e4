// ML-KEM through EVP: the provider, which OPENSSL_CONF loads, against OpenSSL's own.
#include <openssl/evp.h>

#include <vector>

#include "../timing.hpp"
#include "provider/endpoints.hpp"

namespace {

using lanekem::test::owned;
using lanekem::test::require;
using bytes = std::vector<unsigned char>;
using key = owned<EVP_PKEY>;
using context = owned<EVP_PKEY_CTX>;

struct sample {
  bytes ek, dk, ciphertext, secret;
};

bytes part_of(const key& whole, const char* name) {
  bytes part(4096);
  std::size_t size = 0;
  EVP_PKEY_get_octet_string_param(whole.get(), name, part.data(), part.size(), &size);
  part.resize(size);
  return part;
}

// One implementation, in a library context where it is what a program gets without asking.
class contender {
 public:
  contender(OSSL_LIB_CTX* library, const char* name)
      : library_(library),
        generator_(EVP_PKEY_CTX_new_from_name(library, name, nullptr), EVP_PKEY_CTX_free),
        importer_(EVP_PKEY_CTX_new_from_name(library, name, nullptr), EVP_PKEY_CTX_free) {
    EVP_PKEY_keygen_init(generator_.get());
    EVP_PKEY_fromdata_init(importer_.get());
  }

  key generate() {
    EVP_PKEY* made = nullptr;
    require(EVP_PKEY_generate(generator_.get(), &made) == 1, "generate");
    return {made, EVP_PKEY_free};
  }

  sample make_sample() {
    const key own = generate();
    sample made{part_of(own, "pub"), part_of(own, "priv"), {}, {}};
    made.ciphertext.assign(ciphertext_.data(), ciphertext_.data() + encapsulate(sender(made)));
    made.secret = secret_;
    return made;
  }

  // Adds keygen, encaps, decaps, encaps_held and decaps_held, which all check their results.
  void enter(race::heat& heat, const std::vector<sample>& samples) {
    for (const sample& input : samples) {
      senders_.push_back(sender(input));
      recipients_.push_back(recipient(input));
    }
    heat.add([this](std::size_t) {
      std::size_t size = ciphertext_.size();
      require(EVP_PKEY_get_octet_string_param(generate().get(), "pub", ciphertext_.data(), size,
                                              &size) == 1,
              "get a key");
    });
    heat.add([&](std::size_t i) { encapsulate(sender(samples[i])); });
    heat.add([&](std::size_t i) { decapsulate(recipient(samples[i]), samples[i]); });
    heat.add([&](std::size_t i) { encapsulate(senders_[i]); });
    heat.add([&](std::size_t i) { decapsulate(recipients_[i], samples[i]); });
  }

 private:
  context begin(const char* part, const bytes& value,
                int (*init)(EVP_PKEY_CTX*, const OSSL_PARAM*)) {
    OSSL_PARAM given[] = {
        OSSL_PARAM_octet_string(part, const_cast<unsigned char*>(value.data()), value.size()),
        OSSL_PARAM_END};
    EVP_PKEY* imported = nullptr;
    EVP_PKEY_fromdata(importer_.get(), &imported, EVP_PKEY_KEYPAIR, given);
    context operation(EVP_PKEY_CTX_new_from_pkey(library_, imported, nullptr), EVP_PKEY_CTX_free);
    EVP_PKEY_free(imported);
    require(init(operation.get(), nullptr) == 1, "import a key");
    return operation;
  }

  context sender(const sample& input) { return begin("pub", input.ek, EVP_PKEY_encapsulate_init); }
  context recipient(const sample& input) {
    return begin("priv", input.dk, EVP_PKEY_decapsulate_init);
  }

  std::size_t encapsulate(const context& operation) {
    std::size_t ct = ciphertext_.size();
    std::size_t ss = secret_.size();
    require(
        EVP_PKEY_encapsulate(operation.get(), ciphertext_.data(), &ct, secret_.data(), &ss) == 1,
        "encapsulate");
    return ct;
  }

  void decapsulate(const context& operation, const sample& input) {
    std::size_t ss = secret_.size();
    require(EVP_PKEY_decapsulate(operation.get(), secret_.data(), &ss, input.ciphertext.data(),
                                 input.ciphertext.size()) == 1 &&
                secret_ == input.secret,
            "agree");
  }

  OSSL_LIB_CTX* library_;
  context generator_, importer_;
  std::vector<context> senders_, recipients_;
  bytes ciphertext_ = bytes(1568), secret_ = bytes(32);
};

void run(OSSL_LIB_CTX* plain, const char* name) {
  contender ours(nullptr, name);
  contender theirs(plain, name);
  require(lanekem::test::provider_of(ours.generate().get()) == "lanekem" &&
              lanekem::test::provider_of(theirs.generate().get()) == "default",
          "find both implementations");
  std::vector<sample> samples(race::input_count);
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] = (i % 2 ? ours : theirs).make_sample();

  race::heat heat;
  ours.enter(heat, samples);
  theirs.enter(heat, samples);
  const auto times = heat.run(15);
  const std::vector<double> our_times(times.begin(), times.begin() + 5);
  const std::vector<double> their_times(times.begin() + 5, times.end());
  std::vector<double> ratios(5);
  std::ranges::transform(their_times, our_times, ratios.begin(), std::divides{});

  std::printf("\n");
  race::print_cells(name, {"keygen", "encaps", "decaps", "encaps_held", "decaps_held"});
  race::print_row("lanekem", our_times);
  race::print_row("built in", their_times);
  race::print_row("ratio", ratios);
  race::print_targets(ratios, std::vector<double>(5, 5.0));
}

}  // namespace

int main() {
  const owned<OSSL_LIB_CTX> plain(OSSL_LIB_CTX_new(), OSSL_LIB_CTX_free);
  std::printf("Through EVP on %s, in microseconds. encaps and decaps import their key.\n",
              OpenSSL_version(OPENSSL_VERSION));
  for (const char* name : {"ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"}) run(plain.get(), name);
}
