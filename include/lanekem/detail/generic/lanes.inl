// Who computes an operation's hashes. Each of these classes has the same three verbs:
//
//   start(jobs)       the jobs may run from now on, after those started before them
//   start_first(job)  the same for one job, but ahead of all that are waiting
//   finish(job)       returns when a started job is done

// Packs the jobs into the lanes of the vector permutation, whatever their rates and lengths. While
// the operation waits for one job, the other lanes work ahead on those that it will need later.
template <uniform_sampler Sampler>
class lane_schedule {
 public:
  LANEKEM_NOINLINE LANEKEM_KERNEL void start(std::span<hash_job> jobs) {
    hash_job** end = &first_;
    while (*end != nullptr) end = &(*end)->next;
    for (hash_job& job : jobs) {
      *end = &job;
      end = &job.next;
    }
  }

  LANEKEM_NOINLINE LANEKEM_KERNEL void start_first(hash_job& job) {
    job.next = std::exchange(first_, &job);
  }

  LANEKEM_KERNEL void finish(hash_job& job) {
    while (!job.done) advance();
  }

 private:
  static constexpr std::size_t lanes = sizeof(keccak_word) / 8;

  LANEKEM_NOINLINE LANEKEM_KERNEL void advance() {
    std::size_t busy = 0;
    std::size_t last_busy = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      if (running_[lane] == nullptr && first_ != nullptr) {
        running_[lane] = std::exchange(first_, first_->next);
        clear_sponge<lanes>(state_ + lane);
      }
      if (running_[lane] != nullptr) {
        ++busy;
        last_busy = lane;
      }
    }
    if (busy == 1 && lone_job_is_faster_in_scalar) {
      std::uint64_t sponge[keccak_words];
      copy_sponge<lanes, 1>(state_ + last_busy, sponge);
      finish_alone<Sampler>(sponge, *std::exchange(running_[last_busy], nullptr));
    } else {
      step();
    }
  }

  LANEKEM_KERNEL void step() {
    // Only H(ek) in key generation starts before its input is written, so one lane at most waits.
    std::size_t waiting = lanes;
    std::uint64_t saved[keccak_words];
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      if (running_[lane] == nullptr) continue;
      if (lacks_input(*running_[lane])) {
        waiting = lane;
        copy_sponge<lanes, 1>(state_ + lane, saved);
      } else {
        absorb_block<lanes>(state_ + lane, *running_[lane]);
      }
    }

    keccak_permute<keccak_word>(state_);

    if (waiting < lanes) copy_sponge<1, lanes>(saved, state_ + waiting);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      if (running_[lane] == nullptr) continue;
      squeeze_block<lanes, Sampler>(state_ + lane, *running_[lane]);
      if (running_[lane]->done) running_[lane] = nullptr;
    }
  }

  static LANEKEM_KERNEL bool lacks_input(const hash_job& job) {
    return job.unwritten != 0 && job.data_size - job.unwritten < 8 * job.rate_words;
  }

  template <std::size_t FromStride, std::size_t ToStride>
  static LANEKEM_KERNEL void copy_sponge(const std::uint64_t* from, std::uint64_t* to) {
    LANEKEM_FLATTEN
    for (std::size_t i = 0; i < keccak_words; ++i) to[i * ToStride] = from[i * FromStride];
  }

  alignas(vector_alignment) std::uint64_t state_[keccak_words * lanes]{};
  hash_job* running_[lanes]{};
  hash_job* first_ = nullptr;  // of those that wait for a lane
};

// With one lane a schedule gains nothing: each job runs when it is needed. `Functions` is Keccak,
// or a version's own hash functions, which pass XOF's blocks back to the sampler.
template <class Functions, uniform_sampler Sampler>
class one_by_one {
 public:
  LANEKEM_KERNEL void start(std::span<hash_job> /*jobs*/) {}
  LANEKEM_KERNEL void start_first(hash_job& /*job*/) {}

  LANEKEM_KERNEL void finish(hash_job& job) {
    if (!job.done) functions_.compute(job, sample_uniform_vartime<Sampler>);
  }

 private:
  Functions functions_;
};

template <uniform_sampler Sampler>
struct scalar_keccak {
  template <class Sample>
  LANEKEM_KERNEL void compute(hash_job& job, Sample /*the same as the sponge's*/) {
    std::uint64_t sponge[keccak_words]{};
    finish_alone<Sampler>(sponge, job);
  }
};

template <uniform_sampler Sampler>
using keccak_hashes = std::conditional_t<(sizeof(keccak_word) > 8), lane_schedule<Sampler>,
                                         one_by_one<scalar_keccak<Sampler>, Sampler>>;

template <class Scheme>
using hashes_for = std::conditional_t<std::is_same_v<typename Scheme::functions, keccak_functions>,
                                      keccak_hashes<Scheme::sampler>,
                                      one_by_one<typename Scheme::functions, Scheme::sampler>>;
