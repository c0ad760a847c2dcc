// Adds, multiplies and sums vectors, and times pow in float against double.
#include "example.hpp"

#include <sluice/pipeline.hpp>

#include <numeric>

namespace sl = sluice;

namespace {

/// There is no grid to size and no tail to guard: any length will do.
void arithmetic(std::size_t n) {
  const std::vector<float> a = example::random_floats(1, n);
  const std::vector<float> b = example::random_floats(2, n);
  const sl::device_vector<float> x(a);
  sl::device_vector<float> y(b);
  sl::device_vector<float> z(n);

  sl::transform(x, y, z, std::plus<>{});
  example::check_close(z, [&](std::size_t i) { return a[i] + b[i]; }, "x + y");

  sl::transform(x, y, z, std::multiplies<>{});
  example::check_close(z, [&](std::size_t i) { return a[i] * b[i]; }, "x * y");

  const float alpha = 2.5F;
  sl::transform(x, y, y, [=] SLUICE_FN(float u, float v) { return (alpha * u) + v; });
  example::check_close(y, [&](std::size_t i) { return (alpha * a[i]) + b[i]; }, "saxpy, in place");
}

void integer_sum(int n) {
  std::vector<int> numbers(n);
  std::iota(numbers.begin(), numbers.end(), 1);

  const std::int64_t sum = sl::sum(sl::device_vector<int>(numbers));
  example::check(sum == std::int64_t{n} * (n + 1) / 2, "the sum");
  std::printf("\n1 + 2 + ... + %d = %s, as ints add up in 64 bits\n\n", n, std::to_string(sum).c_str());
}

/// Returns the device's milliseconds.
template <class T> double time_pow(const std::vector<float>& bases, const char* what, double tolerance) {
  const sl::device_vector<T> x(bases);
  sl::device_vector<T> y(x.size());
  const auto power = [] SLUICE_FN(T v) { return std::pow(v, T{2.75}); };
  sl::transform(x, y, power); // The first call also loads the kernel.

  const sl::stream stream;
  const sl::event start(stream);
  sl::transform(sl::async(stream), x, y, power);
  const sl::event stop(stream);
  stream.wait();

  example::check_close(y, [&](std::size_t i) { return std::exp(2.75 * std::log(double{bases[i]})); }, what, tolerance);
  return (stop - start).count();
}

} // namespace

int main() {
  return example::run([] {
    for (const std::size_t n : {0, 1, 33, 1'000'003}) {
      arithmetic(n);
    }
    integer_sum(1'000'000);

    const std::vector<float> bases = example::random_floats(3, 1 << 22, 1, 2);
    const double in_float = time_pow<float>(bases, "pow in float", 1e-6);
    const double in_double = time_pow<double>(bases, "pow in double", 1e-14);
    std::printf("float takes %.3f ms and double %.3f ms (%.1f x)\n", in_float, in_double, in_double / in_float);
  });
}
