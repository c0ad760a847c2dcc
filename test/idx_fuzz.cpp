// The examples' IDX reader on damaged files, under AddressSanitizer. SLUICE_FUZZ_ROUNDS makes it run for longer.
#include "idx.hpp"

#define BOOST_TEST_ALTERNATIVE_INIT_API
#include <boost/test/unit_test.hpp>
#include <zlib.h>

#include <fstream>
#include <numeric>
#include <random>

#include <unistd.h>

/// No file here holds a megabyte, so an allocation of more is one that trusted a header.
extern "C" const char* __asan_default_options() { // NOLINT(*-reserved-identifier, misc-use-internal-linkage)
  return "max_allocation_size_mb=4";
}

namespace {

using bytes = std::vector<std::uint8_t>;

struct scratch_file {
  std::filesystem::path path = std::filesystem::temp_directory_path() / ("sluice-fuzz-" + std::to_string(getpid()));

  scratch_file() = default;
  scratch_file(const scratch_file&) = delete;
  scratch_file& operator=(const scratch_file&) = delete;
  ~scratch_file() { unlink(path.c_str()); }

  void write(const bytes& content) const {
    unlink(path.c_str()); // Some file systems flush a file that is rewritten.
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char*>(content.data()), static_cast<std::streamsize>(content.size()));
  }

  [[nodiscard]] bytes gzipped(const bytes& content) const {
    unlink(path.c_str());
    gzFile file = gzopen(path.c_str(), "wb1");
    gzfwrite(content.data(), 1, content.size(), file);
    gzclose(file);
    std::ifstream in(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(in), {}};
  }
};

bytes encoded(const std::vector<std::size_t>& dimensions, const bytes& data) {
  bytes file{0, 0, 8, static_cast<std::uint8_t>(dimensions.size())};
  for (const std::size_t length : dimensions) {
    for (const unsigned shift : {24U, 16U, 8U, 0U}) {
      file.push_back(static_cast<std::uint8_t>(length >> shift));
    }
  }
  file.insert(file.end(), data.begin(), data.end());
  return file;
}

void damage(bytes& file, std::mt19937& random) {
  const std::size_t at = random() % 2 == 0 ? random() % 20 : random() % (file.size() + 1);
  constexpr std::array<std::uint8_t, 6> telling{0, 1, 8, 0x7F, 0x80, 0xFF};
  const std::uint8_t value =
      random() % 2 == 0 ? telling.at(random() % telling.size()) : static_cast<std::uint8_t>(random());
  if (at >= file.size()) {
    file.insert(file.end(), 1 + (random() % 9), value);
  } else if (random() % 4 == 0) {
    file.resize(at);
  } else {
    file[at] = value;
  }
}

} // namespace

BOOST_FIXTURE_TEST_CASE(a_header_that_claims_too_much_is_refused_before_anything_is_allocated, scratch_file) {
  const std::vector<std::vector<std::size_t>> claims{
      {1U << 30U}, {60'000, 28, 28}, {UINT32_MAX, UINT32_MAX, UINT32_MAX}};
  for (const auto& dimensions : claims) {
    const bytes file = encoded(dimensions, bytes(100));
    for (const bytes& form : {file, gzipped(file)}) {
      write(form);
      BOOST_CHECK_EXCEPTION(idx::read(path), idx::error, [](const idx::error& refusal) {
        return std::string_view(refusal.what()).find("its header promises") != std::string_view::npos;
      });
    }
  }
}

BOOST_FIXTURE_TEST_CASE(a_damaged_file_is_refused_or_read_exactly, scratch_file) {
  const char* given = std::getenv("SLUICE_FUZZ_ROUNDS"); // NOLINT(concurrency-mt-unsafe)
  const unsigned rounds = given == nullptr ? 4000 : std::stoul(given);
  unsigned refused = 0;
  for (unsigned seed = 0; seed < rounds; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    std::mt19937 random(seed);
    std::vector<std::size_t> dimensions(1 + (random() % 4));
    std::ranges::generate(dimensions, [&] { return random() % 9; });
    bytes data(std::reduce(dimensions.begin(), dimensions.end(), std::size_t{1}, std::multiplies<>{}));
    std::ranges::generate(data, random);

    bytes content = encoded(dimensions, data);
    const bool inside = random() % 2 == 0; // Otherwise what is damaged is the gzip stream around it.
    for (unsigned left = inside ? random() % 4 : 0; left > 0; --left) {
      damage(content, random);
    }
    bytes file = inside && random() % 2 == 0 ? content : gzipped(content);
    if (!inside) {
      damage(file, random);
    }
    write(file);
    try {
      const idx::array read = idx::read(path);
      BOOST_TEST((encoded(read.dimensions, read.bytes) == content));
    } catch (const idx::error&) {
      BOOST_TEST((!inside || content != encoded(dimensions, data)));
      ++refused;
    }
  }
  BOOST_TEST((refused > rounds / 4 && refused < rounds));
}

int main(int argc, char** argv) {
  return boost::unit_test::unit_test_main([] { return true; }, argc, argv);
}
