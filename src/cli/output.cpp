#include "output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <random>
#include <stdexcept>
#include <system_error>

namespace lanekem::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t small_file_size = 1 << 20;

// The way to give an unnamed file a name.
constexpr auto own_descriptors = "/proc/self/fd/";

// Temporary names to remove if a signal ends the program. No command has more than two outputs.
std::array<std::atomic<const char*>, 2> doomed;

void remove_and_die(int signal_number) {
  for (const auto& name : doomed) {
    if (name != nullptr) unlink(name);
  }
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void replace_doomed(const char* old_name, const char* new_name) {
  for (auto& name : doomed) {
    const char* expected = old_name;
    if (name.compare_exchange_strong(expected, new_name)) return;
  }
}

void remove_on_signal(const char* name) {
  replace_doomed(nullptr, name);
  for (const int signal_number : {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM}) {
    // Under nohup, for one, a signal is ignored and must stay so.
    if (std::signal(signal_number, remove_and_die) == SIG_IGN) std::signal(signal_number, SIG_IGN);
  }
}

[[noreturn]] void throw_exists(const std::string& name) {
  throw std::runtime_error(name + " already exists: use --force to replace it");
}

// /dev/stdout and its like. Where the shell has opened a file, we must not replace that.
bool is_standard_output(const std::string& path) {
  std::error_code absent;
  return path == "-" ||
         (fs::is_symlink(path, absent) && location::of_output(path) == location::of_output("-"));
}

}  // namespace

output::output(const std::string& path, audience readers, bool force) {
  if (is_standard_output(path)) {
    file_ = file(dup(STDOUT_FILENO), "standard output", "write");
    // A file that the shell has just made for "> key.pem".
    const struct stat about = file_.status();
    if (readers == audience::owner && S_ISREG(about.st_mode) && about.st_size == 0) {
      fchmod(file_.descriptor(), 0600);
    }
    return;
  }

  if (const location stream = location::of_output(path); stream.is_pipe() || stream.is_device()) {
    // In a directory such as /tmp, anyone can have made a pipe of this name.
    if (stream.is_pipe() && stream.owner() != geteuid() && readers == audience::owner && !force) {
      throw std::runtime_error(path +
                               " is another user's pipe: use --force to write a secret to it");
    }
    file_ = file(open(path.c_str(), O_WRONLY), path, "write");
    return;
  }

  std::error_code absent;
  const fs::file_status target = fs::status(path, absent);
  // A name that is too long, say, would otherwise fail only after the work.
  if (!fs::status_known(target)) throw std::system_error(absent, "cannot create " + path);
  if (fs::path(path).filename().empty() || (fs::exists(target) && !fs::is_regular_file(target))) {
    throw std::runtime_error("cannot write '" + path + "': it is not the name of a regular file");
  }
  replaces_ = fs::exists(fs::symlink_status(path, absent));
  if (replaces_ && !force) throw_exists(path);

  // A symbolic link stays, and its target is replaced.
  path_ = fs::exists(target) ? fs::canonical(path) : fs::absolute(path);
  temporary_ = path_.parent_path() / (".lanekem-" + std::to_string(std::random_device{}()));
  remove_on_signal(temporary_.c_str());
  const mode_t mode = readers == audience::owner ? 0600 : 0666;
  int descriptor = -1;
#ifdef O_TMPFILE
  if (fs::exists(own_descriptors, absent)) {
    descriptor = open(path_.parent_path().c_str(), O_TMPFILE | O_WRONLY, mode);
  }
#endif
  // NFS, FAT and systems other than Linux have no unnamed files.
  kind_ = descriptor >= 0 ? kind::unnamed : kind::temporary_name;
  if (descriptor < 0) descriptor = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY, mode);
  if (descriptor < 0) replace_doomed(temporary_.c_str(), nullptr);
  file_ = file(descriptor, path, "create");
}

output::~output() {
  if (kind_ == kind::temporary_name) unlink(temporary_.c_str());
  replace_doomed(temporary_.c_str(), nullptr);
}

void output::expect_binary() const {
  if (isatty(file_.descriptor()) != 0) {
    throw std::runtime_error("binary data would garble the terminal: send it to a file or a pipe");
  }
}

void output::expect_apart_from(const file& input) const {
  const struct stat ours = file_.status();
  const struct stat theirs = input.status();
  if (S_ISREG(ours.st_mode) && ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino) {
    throw std::runtime_error(input.name() + " is also " + file_.name());
  }
}

void output::reserve([[maybe_unused]] std::uint64_t size) const {
#ifdef FALLOC_FL_KEEP_SIZE
  if (kind_ == kind::stream || size <= small_file_size) return;
  if (fallocate(file_.descriptor(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size)) != 0 &&
      errno == ENOSPC) {
    throw_system_error("write", file_.name());
  }
#endif
}

void output::write(byte_view bytes) {
  file_.write(bytes);
  size_ += bytes.size();
}

int output::link_as(const fs::path& name) const {
  const std::string self = own_descriptors + std::to_string(file_.descriptor());
  return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW);
}

// link() refuses an existing name, but FAT has no links.
int output::rename_without_replacing() const {
  if (link(temporary_.c_str(), path_.c_str()) == 0) return 0;
  if (errno == EEXIST || access(path_.c_str(), F_OK) == 0) throw_exists(file_.name());
  return std::rename(temporary_.c_str(), path_.c_str());
}

void output::commit() {
  if (kind_ == kind::stream) return;
  // A power cut must not leave an empty key, and NFS may report a full disk no earlier than this.
  // Other large new files are left to the system, as cp leaves them.
  if (replaces_ || size_ <= small_file_size || kind_ == kind::temporary_name) {
    if (fsync(file_.descriptor()) != 0) throw_system_error("write", file_.name());
  }
  if (replaces_ && kind_ == kind::unnamed) {
    if (link_as(temporary_) != 0) throw_system_error("replace", file_.name());
    kind_ = kind::temporary_name;
  }
  const int result = replaces_                ? std::rename(temporary_.c_str(), path_.c_str())
                     : kind_ == kind::unnamed ? link_as(path_)
                                              : rename_without_replacing();
  if (result != 0 && errno == EEXIST) throw_exists(file_.name());
  if (result != 0) throw_system_error("create", file_.name());
}

}  // namespace lanekem::cli
