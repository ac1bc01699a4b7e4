// Batches of ML-KEM-768 against a loop of single calls.

#include <sys/resource.h>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <lanekem/batch.hpp>
#include <lanekem/openssl/any_key.hpp>

#include "../timing.hpp"

namespace {

using lanekem::byte_buffer;
using batch = lanekem::batch<lanekem::algorithm>;

const lanekem::algorithm& kem = lanekem::rows::ml_kem_768;

// Some of the items. Each operation leaves them valid for the next.
struct items {
  [[nodiscard]] items part(std::size_t first, std::size_t count) const {
    const auto cut = [&](byte_buffer all, std::size_t size) {
      return all.subspan(first * size, count * size);
    };
    return {key, cut(eks, kem.public_key_size), cut(dks, kem.private_key_size),
            cut(cts, kem.ciphertext_size), cut(secrets, kem.shared_secret_size)};
  }

  const lanekem::any_private_key& key;
  byte_buffer eks, dks, cts, secrets;
};

void check(bool ok) {
  if (!ok) throw std::runtime_error("a good key was refused");
}

struct operation {
  const char* name;
  void (*single)(const items&);
  void (*many)(const batch&, const items&);
};

using in = const items&;
constexpr std::array<operation, 5> operations{{
    {"keygen", [](in x) { check(kem.keygen(x.eks, x.dks)); },
     [](const batch& b, in x) { b.keygen(x.eks, x.dks); }},
    {"encaps", [](in x) { check(kem.encapsulate(x.eks, x.cts, x.secrets)); },
     [](const batch& b, in x) { check(b.encapsulate(x.eks, x.cts, x.secrets).empty()); }},
    {"decaps", [](in x) { check(kem.decapsulate(x.dks, x.cts, x.secrets)); },
     [](const batch& b, in x) { check(b.decapsulate(x.dks, x.cts, x.secrets).empty()); }},
    {"encaps_held", [](in x) { x.key.public_key().encapsulate(x.cts, x.secrets); },
     [](const batch& b, in x) { b.encapsulate(x.key.public_key(), x.cts, x.secrets); }},
    {"decaps_held", [](in x) { x.key.decapsulate(x.cts, x.secrets); },
     [](const batch& b, in x) { b.decapsulate(x.key, x.cts, x.secrets); }},
}};

void loop(const operation& op, const items& all, std::size_t first, std::size_t count) {
  for (std::size_t i = first; i < first + count; ++i) op.single(all.part(i, 1));
}

void print_heading(std::size_t count) {
  std::vector<std::string> names(operations.size());
  std::ranges::transform(operations, names.begin(), &operation::name);
  std::printf("\n");
  race::print_cells("Batch of " + std::to_string(count) + ", us/item", names);
}

void race_small(const items& all, std::size_t count) {
  const batch batch(kem);
  std::vector<double> looped, batched, ratios;
  for (const operation& op : operations) {
    race::heat heat;
    const std::size_t calls = race::input_count / count;
    heat.add([&](std::size_t i) { loop(op, all, i * count, count); }, calls);
    heat.add([&](std::size_t i) { op.many(batch, all.part(i * count, count)); }, calls);
    const auto times = heat.run(51);
    looped.push_back(times[0] / static_cast<double>(count));
    batched.push_back(times[1] / static_cast<double>(count));
    ratios.push_back(std::round(100 * times[0] / times[1]) / 100);
  }
  print_heading(count);
  race::print_row("loop", looped);
  race::print_row("batch", batched);
  race::print_row("speed of batch / loop", ratios);
  race::print_targets(ratios, std::vector(ratios.size(), 1.0));
}

// The single-thread rate is taken on the first `sample` items. The last row is what the machine
// allows: a one-thread batch on each core at once, sharing nothing.
void race_large(const items& all, std::size_t count, std::size_t sample, std::size_t passes) {
  const unsigned cores = lanekem::available_cores();
  std::vector<double> one, every, scaling, ceiling;
  for (const operation& op : operations) {
    race::heat heat;
    heat.add([&](std::size_t) { op.many(batch(kem), all.part(0, count)); }, 1);
    heat.add([&](std::size_t) { op.many(batch(kem, {.threads = 1}), all.part(0, sample)); }, 1);
    heat.add(
        [&](std::size_t) {
          std::vector<std::jthread> threads;
          const std::size_t share = sample / cores;
          const auto work = [&](unsigned core) {
            op.many(batch(kem, {.threads = 1}), all.part(core * share, share));
          };
          for (unsigned core = 1; core < cores; ++core) threads.emplace_back(work, core);
          work(0);
        },
        1);
    const auto times = heat.run(passes);
    every.push_back(times[0] / static_cast<double>(count));
    one.push_back(times[1] / static_cast<double>(sample));
    scaling.push_back(one.back() / every.back() / cores);
    ceiling.push_back(times[1] / times[2] / cores);
  }
  print_heading(count);
  race::print_row("1 thread", one);
  race::print_row(std::to_string(cores) + " threads", every);
  race::print_row("speed-up / cores", scaling);
  race::print_targets(scaling, std::vector(scaling.size(), 0.93));
  race::print_row("independent threads", ceiling);
}

long peak_kib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

}  // namespace

// The argument is the size of the largest batch, which needs 4.7 KB of memory for each item.
int main(int argc, char** argv) {
  constexpr std::size_t medium = 10'000;
  const std::size_t large = std::max(medium, argc > 1 ? std::stoul(argv[1]) : 1'000'000);
  std::vector<std::uint8_t> eks(large * kem.public_key_size), dks(large * kem.private_key_size);
  std::vector<std::uint8_t> cts(large * kem.ciphertext_size),
      secrets(large * kem.shared_secret_size);
  const auto key = lanekem::any_private_key::generate(kem);
  const items all{key, eks, dks, cts, secrets};

  race_small(all, 1);
  race_small(all, 8);
  const long before = peak_kib();
  race_large(all, medium, medium, 9);
  if (large > medium) race_large(all, large, large / 10, 1);
  std::printf("\nPeak memory beyond inputs and outputs grew by %ld KiB\n", peak_kib() - before);
}
