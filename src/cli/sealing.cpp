#include "sealing.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "terminal.hpp"

namespace lanekem::cli {
namespace {

// Small enough to stay in the level 2 cache between the read, the cipher and the write.
constexpr std::size_t piece_size = 256 << 10;

// On AMD Zen 3 the kernel copies several times more slowly to an address just past a page boundary,
// which is where malloc() puts a large block.
struct alignas(4096) page_aligned {
  secret<piece_size + hpke::tag_size> bytes;
};

// Hands on what is left of a message but for its last bytes, which it returns: the tag.
// `start` is the part that was read already. In all there is at least a tag's length.
hpke::tag for_each_piece(byte_view start, const file& source, const auto& consume) {
  const auto storage = std::make_unique<page_aligned>();
  const byte_buffer buffer = storage->bytes.writable_bytes();
  std::size_t filled = start.size();
  std::copy_n(start.data(), filled, buffer.data());
  for (;;) {
    filled += source.read(buffer.subspan(filled)).size();
    const byte_buffer piece = buffer.first(filled - hpke::tag_size);
    hpke::tag last{};
    std::copy_n(&buffer[piece.size()], last.size(), last.begin());
    consume(piece);
    if (filled < buffer.size()) return last;
    std::ranges::copy(last, buffer.begin());
    filled = last.size();
  }
}

}  // namespace

void seal_stream(const any_public_key& recipient, const hpke::options& with, const file& source,
                 output& sink) {
  const auto size = source.remaining_size();
  sink.reserve(hpke::sealed_size(recipient.algorithm(), size.value_or(0), with.aead));
  hpke::sealer sealer(recipient, with);
  progress meter("sealing", size);
  const auto storage = std::make_unique<page_aligned>();
  const byte_buffer buffer = storage->bytes.writable_bytes().first(piece_size);
  // Read first, so that an unreadable input leaves nothing in a stream.
  byte_buffer piece = source.read(buffer);
  sink.write(sealer.encapsulation());
  for (;; piece = source.read(buffer)) {
    sealer.update(piece, piece);
    sink.write(piece);
    meter.advance(piece.size());
    if (piece.size() < buffer.size()) break;
  }
  sink.write(sealer.finish());
}

void open_stream(const any_private_key& key, const hpke::options& with, const file& source,
                 output& sink) {
  const auto size = source.remaining_size();
  if (size) sink.reserve(hpke::opened_size(key.algorithm(), *size, with.aead));

  std::vector<std::uint8_t> buffer(piece_size);
  const byte_view head = source.read(buffer);
  if (head.size() < buffer.size()) {
    sink.write(hpke::open(key, head, with));
    return;
  }

  const byte_view encapsulation = head.first(key.algorithm().ciphertext_size);
  byte_view start = head.subspan(encapsulation.size());
  const auto decrypt = [&](const char* activity, const file& rest, const file* copy,
                           output* plaintext) {
    hpke::opener opener(key, encapsulation, with);
    progress meter(activity, rest.remaining_size());
    const hpke::tag tag = for_each_piece(start, rest, [&](byte_buffer piece) {
      if (copy != nullptr) copy->write(piece);
      opener.update_unverified(piece, piece);
      if (plaintext != nullptr) plaintext->write(piece);
      meter.advance(piece.size());
    });
    opener.verify(tag);
    return tag;
  };

  if (sink.is_hidden()) {
    decrypt("opening", source, nullptr, &sink);
    return;
  }
  // The second pass reads a private copy, as even a regular file could change in between.
  const file spool = file::scratch();
  spool.write(decrypt("verifying", source, &spool, nullptr));
  spool.rewind();
  start = {};
  decrypt("opening", spool, nullptr, &sink);
}

}  // namespace lanekem::cli
