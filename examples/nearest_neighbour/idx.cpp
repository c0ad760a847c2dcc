#include "idx.hpp"

#include <zlib.h>

#include <array>
#include <cerrno>
#include <memory>
#include <span>
#include <system_error>

namespace idx {
namespace {

/// zlib passes a file that is not gzipped through unchanged.
class source {
public:
  explicit source(const std::filesystem::path& file) : name_(file), file_(gzopen(file.c_str(), "rb"), gzclose) {
    if (!file_) {
      fail_with_errno("cannot open it: ");
    }
  }

  /// Returns how many bytes were read, which is fewer than asked for only at the end.
  std::size_t read(std::span<std::uint8_t> to) {
    const std::size_t count = gzfread(to.data(), 1, to.size(), file_.get());
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) {
      fail_with_errno("cannot read it: ");
    }
    if (status != Z_OK) {
      throw error(name_, status == Z_BUF_ERROR ? "truncated: its gzip stream ends early" : "its gzip data is damaged");
    }
    return count;
  }

  /// How many bytes follow, without moving on. It gives up counting once they are more than `enough`.
  std::size_t count_rest(std::size_t enough) {
    const z_off_t start = gztell(file_.get());
    std::array<std::uint8_t, std::size_t{1} << 16U> piece{};
    std::size_t total = 0;
    for (std::size_t count = 1; count > 0 && total <= enough; total += count) {
      count = read(piece);
    }
    if (gzseek(file_.get(), start, SEEK_SET) != start) {
      throw error(name_, "cannot read it twice; give a file, not a pipe");
    }
    return total;
  }

  std::array<std::uint8_t, 4> header_word() {
    std::array<std::uint8_t, 4> word{};
    if (read(word) != word.size()) {
      throw error(name_, "truncated: it ends within its header");
    }
    return word;
  }

private:
  [[noreturn]] void fail_with_errno(const char* action) const {
    throw error(name_, action + std::generic_category().message(errno));
  }

  std::filesystem::path name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

constexpr std::uint8_t unsigned_bytes = 0x08;

} // namespace

array read(const std::filesystem::path& file) {
  source in(file);
  const auto [zero, also_zero, type, rank] = in.header_word();
  if (zero != 0 || also_zero != 0 || rank == 0) {
    throw error(file, "not an IDX file: it does not start with two zero bytes, a type and a number of dimensions");
  }
  if (type != unsigned_bytes) {
    throw error(file, "its elements are of IDX type " + std::to_string(type) + ", not unsigned bytes (8)");
  }

  array result;
  std::size_t promised = 1;
  for (std::size_t i = 0; i < rank; ++i) {
    std::size_t length = 0;
    for (const std::uint8_t byte : in.header_word()) {
      length = (length << 8U) | byte;
    }
    result.dimensions.push_back(length);
    if (__builtin_mul_overflow(promised, length, &promised)) {
      throw error(file, "its header promises more bytes than can be counted");
    }
  }

  const std::size_t held = in.count_rest(promised);
  const std::string promise = "its header promises " + std::to_string(promised) + " bytes of data, but it holds ";
  if (held != promised) {
    throw error(file, held < promised ? "truncated: " + promise + std::to_string(held) : promise + "more");
  }
  result.bytes.resize(promised);
  if (in.read(result.bytes) != promised) {
    throw error(file, "it changed while it was being read");
  }
  return result;
}

} // namespace idx
