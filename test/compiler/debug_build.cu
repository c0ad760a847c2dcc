// Built with -G. Without optimisation nvcc keeps accesses that it would otherwise merge or drop.
#include <sluice/algorithms/transform.hpp>
#include <sluice/memory.hpp>

#include <iostream>
#include <numeric>

namespace sl = sluice;

namespace {

bool is_right_at(std::size_t from, std::size_t to) {
  constexpr std::size_t count = 100;
  std::vector<std::uint8_t> expected(count + 32, 255);
  std::vector<std::uint8_t> values(count + 16);
  std::iota(values.begin(), values.end(), 0);
  const sl::device_vector<std::uint8_t> x(values);
  sl::device_vector<std::uint8_t> out(expected);
  sl::transform(x.subspan(from, count), out.subspan(to, count), [] SLUICE_FN(std::uint8_t v) { return v + 1; });
  std::iota(&expected[to], &expected[to + count], from + 1);
  return sl::to_host(out) == expected;
}

} // namespace

int main() { // NOLINT(*-exception-escape): an exception fails the test
  try {
    sl::device_description();
  } catch (const sl::cuda_error& no_gpu) {
    std::cout << "skipped: " << no_gpu.what() << '\n';
    return SLUICE_SKIP_CODE;
  }
  for (std::size_t offsets = 0; offsets < 256; ++offsets) {
    if (!is_right_at(offsets / 16, offsets % 16)) {
      std::cout << "wrong from offset " << offsets / 16 << " to offset " << offsets % 16 << '\n';
      return 1;
    }
  }
}
