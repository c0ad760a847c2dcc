// Sums more host data than the GPU is allowed to hold, with copies and kernels overlapped.
#include "example.hpp"

#include <sluice/pipeline.hpp>

#include <span>

namespace sl = sluice;

namespace {

constexpr std::size_t chunk = 4 << 20; // 16 MiB of readings
constexpr std::size_t chunks = 32;

/// While one buffer's kernel runs, the other's copy does.
struct buffer {
  sl::stream stream;
  sl::device_vector<int> readings{chunk, sl::uninitialized};
};

std::int64_t energy_of(std::span<const int> readings, std::span<buffer> buffers) {
  const auto energy = sl::compact([] SLUICE_FN(int v) { return v > 0; }) |
                      sl::transform([] SLUICE_FN(int v) { return v * v; }) | sl::sum;

  sl::device_vector<std::int64_t> of_chunk(chunks);
  for (std::size_t c = 0; c < chunks; ++c) {
    buffer& next = buffers[c % buffers.size()];
    sl::copy(sl::async(next.stream), readings.subspan(c * chunk, chunk), next.readings);
    energy(sl::async(next.stream, of_chunk.subspan(c)), next.readings);
  }
  for (const buffer& each : buffers) {
    each.stream.wait();
  }
  return sl::sum(of_chunk);
}

void only_copy(std::span<const int> readings, buffer& to) {
  for (std::size_t c = 0; c < chunks; ++c) {
    sl::copy(sl::async(to.stream), readings.subspan(c * chunk, chunk), to.readings);
  }
  to.stream.wait();
}

/// Of the second run, because the first loads the kernels.
template <class Work> double gigabytes_per_second(Work work) {
  work();
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  return static_cast<double>(chunks * chunk * sizeof(int)) / taken.count() / 1e9;
}

} // namespace

int main() {
  return example::run([] {
    sl::pinned_vector<int> readings(chunks * chunk);
    std::int64_t expected = 0;
    for (std::size_t i = 0; i < readings.size(); ++i) {
      const int v = readings[i] = static_cast<int>(i % 2003) - 1000;
      expected += v > 0 ? v * v : 0;
    }

    std::array<buffer, 2> buffers;
    std::int64_t energy = 0;
    const double streamed = gigabytes_per_second([&] { energy = energy_of(readings, buffers); });
    const double copied = gigabytes_per_second([&] { only_copy(readings, buffers[0]); });
    example::check(energy == expected, "the energy");
    std::printf("512 MiB went through 32 MiB of device memory; the energy is %s\n", std::to_string(energy).c_str());
    std::printf("%.1f GB/s, where the copies alone reach %.1f GB/s (%.2f x)\n", streamed, copied, streamed / copied);
  });
}
