// The pipelines whose speed the docs quote. check_loads.py reads what nvcc makes of them.
#include <sluice/algorithms/arg_extreme.hpp>
#include <sluice/algorithms/compact.hpp>
#include <sluice/algorithms/count_if.hpp>
#include <sluice/algorithms/reduce_then.hpp>
#include <sluice/algorithms/scan.hpp>
#include <sluice/algorithms/transform.hpp>

namespace sl = sluice;

// NOLINTBEGIN(misc-use-internal-linkage, misc-unused-parameters): only the compiler looks at these
namespace headline {

struct positive {
  template <class T> SLUICE_FN bool operator()(T v) const { return v > 0; }
};

struct square {
  template <class T> SLUICE_FN T operator()(T v) const { return static_cast<T>(v * v); }
};

float on_floats(sl::span<const float> x, sl::span<const float> y, sl::span<float> out) {
  sl::transform(x, y, out, std::plus<>{});
  sl::compact(x, out, positive{});
  sl::inclusive_scan(x, out);
  return sl::argmax(x).value + (sl::views::zip(x, y) | sl::transform(std::multiplies<>{}) | sl::sum) +
         (x | sl::compact(positive{}) | sl::transform(square{}) | sl::sum);
}

std::size_t on_bytes(sl::span<const std::uint8_t> x, sl::span<std::uint8_t> out) {
  sl::transform(x, out, square{});
  return sl::compact(x, out, positive{}) + sl::count_if(x, positive{});
}

void on_rows(sl::pitched_view<const float> m, sl::pitched_view<float> out) {
  sl::views::transpose(m) | sl::into(out);
  sl::per_row(sl::reduce_then(sl::sum, std::divides<>{}))(m, out);
}

/// The control: one input has wide loads, and the other cannot.
struct half_narrow {
  SLUICE_FN float operator()(float a, float b) const { return a + b; }
};

void control(sl::span<const float> x, sl::strided_span<const float> y, sl::span<float> out) {
  sl::transform(x, y, out, half_narrow{});
}

} // namespace headline
// NOLINTEND(misc-use-internal-linkage, misc-unused-parameters)
