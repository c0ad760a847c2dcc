// Calls that must not compile. Each is followed by words from the first error that it has to give.
// Those marked for nvcc are ones that it alone would accept, and turn into a wrong result or an empty kernel.
#include "mistakes.hpp"

namespace sl = sluice;

// NOLINTBEGIN(misc-use-internal-linkage, misc-unused-parameters): only the compiler looks at these
namespace mistakes {

struct host_only {
  int operator()(int v) const { return v; }
  int operator()(int a, int b) const { return a + b; }
};

void make(sl::span<int> x, sl::span<const int> constant, sl::pitched_view<int> m, std::vector<int>& host) {
  [[maybe_unused]] const auto positive = [] SLUICE_FN(int v) { return v > 0; };
#if MISTAKE == 1
  sl::transform(x, x, host_only{}); // nvcc: mark_your_function_SLUICE_FN
#elif MISTAKE == 2
  sl::reduce(x, 0, host_only{}); // nvcc: mark_your_function_SLUICE_FN
#elif MISTAKE == 3
  x | sl::transform([] __device__(int v) { return v / 2.0; }) | sl::sum; // nvcc: or state its return type
#elif MISTAKE == 4
  (void)sl::views::zip(x, x | sl::compact(positive)); // error: filter later in the pipeline
#elif MISTAKE == 5
  sl::transform(x, host, positive); // error: copy it to the device first
#elif MISTAKE == 6
  sl::transform(x.begin(), x.end(), host.begin(), positive); // error: host and device iterators are mixed
#elif MISTAKE == 7
  sl::transform(x, constant, positive); // error: this destination is const
#elif MISTAKE == 8
  (void)sl::transform(sl::fallback, positive); // error: put it on the step that runs
#elif MISTAKE == 9
  sl::sum(sl::fallback)(sl::fallback, x); // error: give each step one policy
#elif MISTAKE == 10
  (void)sl::compact(x, x); // error: write sl::compact(x, out, keep)
#elif MISTAKE == 11
  m | sl::per_row(sl::sum(sl::fallback)); // error: a lifted step takes no policy
#elif MISTAKE == 12
  x | sl::per_row(sl::sum); // error: as_matrix(rows, cols)
#elif MISTAKE == 13
  sl::to_host(sl::async(nullptr), x); // error: write sl::on(stream)
#elif MISTAKE == 14
  sl::transform(x, x, [] SLUICE_FN(int& v) { v = 0; }); // error: a function object that takes the elements
#elif MISTAKE == 15
  (void)(x | sl::transform([] SLUICE_FN(int /*v*/) {})); // error: use sl::for_each
#elif MISTAKE == 16
  sl::transform(x, x, ::toupper); // error: with a function object
#elif MISTAKE == 17
  x | sl::per_segment(constant, sl::sum | sl::sum); // error: a reduction leaves one value for each group
#elif MISTAKE == 18
  m | sl::per_row(sl::inclusive_scan | sl::compact(positive)); // error: end the lifted pipeline in a reduction
#elif MISTAKE == 19
  (sl::unique | sl::sum)(x); // error: this step gives no range
#elif MISTAKE == 20
  sl::reduce(x, 0L, [] SLUICE_FN(long total, int v) { return total + v; }); // error: an operator narrows an accumulator
#elif MISTAKE == 21
  m | sl::per_row(sl::make_closure([](auto row) { return sl::sum(row); })); // error: cannot be lifted
#elif MISTAKE == 22
  sl::make_closure([](auto all) { return sl::sum(all); })(sl::fallback, x); // error: function must take it
#elif MISTAKE == 23
  x | sl::per_bin(2, positive, sl::fanout(sl::count, sl::argmax)); // error: enumerate them first
#elif MISTAKE == 24
  x | sl::per_bin(2, [] SLUICE_FN(int v) { return v / 2.0; }, sl::sum); // error: for other keys, use sl::per_key
#elif MISTAKE == 25
  x | sl::per_key([] SLUICE_FN(int v) { return sl::indexed<int>{0, v}; }, sl::sum); // error: a struct as a tuple
#elif MISTAKE == 26
  x | sl::fanout(sl::sum, sl::inclusive_scan); // error: is one reduction
#elif MISTAKE == 27
  sl::views::zip(x, x) | sl::mean; // error: pick one from each element
#elif MISTAKE == 28
  (void)(m | sl::views::windows<1>(sl::border::clamp)); // error: a matrix needs two radii
#elif MISTAKE == 29
  (void)(x | sl::views::windows<1, 1, 1>(sl::border::clamp)); // error: three radii need an mdspan
#elif MISTAKE == 30
  m | sl::per_row(sl::compact(positive) | sl::per_window(2, sl::sum)); // error: put it within
#endif
}

} // namespace mistakes
// NOLINTEND(misc-use-internal-linkage, misc-unused-parameters)
