// Races the algorithms of one library against the same in others:
//   race [-a PEER]... [-t TARGETS] [-c FILE.csv] OURS.so OTHER.so...
// -a keeps only the named peers. Another build of lanekem is shown, but is no peer.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <fstream>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "field.hpp"
#include "timing.hpp"

namespace race {
namespace {

enum workload : std::size_t { keygen, encaps, decaps, encaps_held, decaps_held, whole_exchange };
const std::vector<std::string> workload_names{"keygen",      "encaps",      "decaps",
                                              "encaps_held", "decaps_held", "exchange"};

using row = std::vector<double>;  // by workload

row targets_of(const std::string& name, const std::string& algorithm) {
  const auto exchange_only = [](double target) {
    return row{absent, absent, absent, absent, absent, target};
  };
  if (name == "fastest") return {algorithm == "ML-KEM-768" ? 1.8 : 2, 2, 2, 3.5, 2, 2};
  if (name == "avx2") return {1.5, 1.5, 1.5, 1.5, 1.5, 1.5};
  if (name == "portable") return exchange_only(1.5);
  if (name == "kyber") return exchange_only(algorithm.ends_with("90s") ? 1 : 1.8);
  throw std::runtime_error("no targets are named " + name);
}

// One contender's keys and entries in a heat. Where it has two ways to do a workload, on bytes and
// on an object, both run and the faster counts.
class runner {
 public:
  runner(const contender& who, const std::vector<exchange>& inputs, heat& heat)
      : who_(who), in_(inputs), heat_(heat) {
    for (const exchange& input : in_) check(who_, input);
    add(encaps, [this](std::size_t i) { return encapsulate_to(in_[i].ek.data(), i); });
    if (who_.keygen != nullptr) add_bytes();
    if (who_.make_private != nullptr) add_objects();
  }

  runner(const runner&) = delete;
  runner& operator=(const runner&) = delete;

  ~runner() {
    for (key_slot& key : private_keys_) who_.drop_private(&key);
    for (key_slot& key : public_keys_) who_.drop_public(&key);
  }

  [[nodiscard]] row times(const std::vector<double>& medians) const {
    row best(workload_names.size(), absent);
    for (const auto& [work, entry] : entries_) best[work] = std::fmin(best[work], medians[entry]);
    // A library without key objects can still hold a key's bytes.
    if (who_.make_private == nullptr) {
      best[encaps_held] = best[encaps];
      best[decaps_held] = best[decaps];
    }
    return best;
  }

 private:
  template <class Call>
  void add(workload work, Call call) {
    entries_.emplace(
        work, heat_.add([this, call](std::size_t i) { require(call(i), who_, "a timed call"); }));
  }

  bool encapsulate_to(const byte* ek, std::size_t i) {
    return who_.encaps(ek, in_[i].m.data(), out_.ct.data(), out_.ss.data());
  }

  void add_bytes() {
    const auto generate = [this](std::size_t i) {
      return who_.keygen(in_[i].seed.data(), out_.ek.data(), out_.dk.data());
    };
    add(keygen, generate);
    add(decaps, [this](std::size_t i) {
      return who_.decaps(in_[i].dk.data(), in_[i].ct.data(), out_.ss.data());
    });
    add(whole_exchange, [this, generate](std::size_t i) {
      return generate(i) && encapsulate_to(out_.ek.data(), i) &&
             who_.decaps(out_.dk.data(), out_.ct.data(), out_.ss.data());
    });
  }

  void add_objects() {
    private_keys_.resize(in_.size());
    public_keys_.resize(in_.size());
    for (std::size_t i = 0; i < in_.size(); ++i) {
      require(who_.make_private(in_[i].seed.data(), out_.ek.data(), &private_keys_[i]) &&
                  who_.make_public(in_[i].ek.data(), &public_keys_[i]),
              who_, "making keys");
    }
    add(keygen, [this](std::size_t i) {
      const bool ok = who_.make_private(in_[i].seed.data(), out_.ek.data(), &new_key_);
      who_.drop_private(&new_key_);
      return ok;
    });
    add(encaps_held, [this](std::size_t i) {
      return who_.encaps_held(&public_keys_[i], in_[i].m.data(), out_.ct.data(), out_.ss.data());
    });
    add(decaps_held, [this](std::size_t i) {
      return who_.decaps_held(&private_keys_[i], in_[i].ct.data(), out_.ss.data());
    });
    add(whole_exchange, [this](std::size_t i) {
      const bool ok = who_.make_private(in_[i].seed.data(), out_.ek.data(), &new_key_) &&
                      encapsulate_to(out_.ek.data(), i) &&
                      who_.decaps_held(&new_key_, out_.ct.data(), out_.ss.data());
      who_.drop_private(&new_key_);
      return ok;
    });
  }

  exchange out_;
  key_slot new_key_{};
  contender who_;
  const std::vector<exchange>& in_;
  heat& heat_;
  std::vector<key_slot> private_keys_;
  std::vector<key_slot> public_keys_;
  std::multimap<workload, std::size_t> entries_;
};

bool is_ours(const contender& who) { return std::string_view(who.library).starts_with("lanekem"); }

// The first of the field is the one to be judged.
std::vector<row> time_field(const std::vector<contender>& field) {
  std::mt19937_64 random(field.front().ciphertext_size);
  std::vector<exchange> inputs(input_count);
  std::ranges::generate(inputs, [&] { return random_exchange(field.front(), random); });

  heat heat(CLOCK_THREAD_CPUTIME_ID);
  std::vector<std::unique_ptr<runner>> runners(field.size());
  std::ranges::transform(field, runners.begin(), [&](const contender& who) {
    return std::make_unique<runner>(who, inputs, heat);
  });
  const auto medians = heat.run();
  std::vector<row> rows(field.size());
  std::ranges::transform(runners, rows.begin(),
                         [&](const auto& one) { return one->times(medians); });
  return rows;
}

void report(const std::vector<contender>& field, const std::vector<row>& rows,
            const std::string& targets, std::ostream& csv) {
  const std::string algorithm = field.front().algorithm;
  print_cells(algorithm + ", microseconds", workload_names);
  row ratios(workload_names.size(), absent);
  for (std::size_t i = 0; i < field.size(); ++i) {
    print_row(field[i].library, rows[i]);
    for (std::size_t work = 0; work < ratios.size(); ++work) {
      const double time = rows[i][work];
      if (std::isnan(time)) continue;
      csv << algorithm << ',' << field[i].library << ',' << workload_names[work] << ',' << time
          << '\n';
      if (!is_ours(field[i])) ratios[work] = std::fmin(ratios[work], time / rows.front()[work]);
    }
  }
  print_row("fastest peer / lanekem", ratios);
  if (!targets.empty()) {
    print_targets(ratios, targets_of(targets, algorithm),
                  targets == "fastest" ? "target with AVX-512" : "target");
  }
  std::printf("\n");
  std::fflush(stdout);
}

void run(int argc, char** argv) {
  std::vector<std::string> peers;
  std::string targets;
  std::ofstream csv;
  for (int option = 0; (option = getopt(argc, argv, "a:t:c:")) != -1;) {
    if (option == 'a') peers.emplace_back(optarg);
    if (option == 't') targets = optarg;
    if (option == 'c') {
      csv.exceptions(std::ios::failbit);
      csv.open(optarg);
    }
    if (option == '?') throw std::runtime_error("the options are -a PEER, -t TARGETS and -c FILE");
  }
  if (argc - optind < 2) throw std::runtime_error("it takes two shared libraries or more");
  csv << "algorithm,library,workload,microseconds\n";

  std::vector<contender> others;
  for (int i = optind + 1; i < argc; ++i) {
    for (const contender& who : load_contenders(argv[i])) {
      if (peers.empty() || is_ours(who) || std::ranges::count(peers, who.library) != 0)
        others.push_back(who);
    }
  }
  for (const contender& ours : load_contenders(argv[optind])) {
    std::vector<contender> field{ours};
    for (const contender& who : others) {
      if (std::string_view(who.algorithm) == ours.algorithm) field.push_back(who);
    }
    report(field, time_field(field), targets, csv);
  }
}

}  // namespace
}  // namespace race

int main(int argc, char** argv) try { race::run(argc, argv); } catch (const std::exception& error) {
  std::fprintf(stderr, "race: %s\n", error.what());
  return 1;
}
