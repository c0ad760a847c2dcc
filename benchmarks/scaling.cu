// Whether time grows linearly: 10 GiB at once, beside ten calls on 1 GiB each.
#include "data.hpp"

namespace bench {
namespace {

constexpr std::size_t tenth = gibibyte / sizeof(int);

struct is_even {
  SLUICE_FN bool operator()(int v) const { return v % 2 == 0; }
};
struct top_byte {
  SLUICE_FN unsigned operator()(int v) const { return static_cast<unsigned>(v) >> 24U; }
};

/// `work(x, out)` returns a number that, over the whole, is the sum of those over its tenths.
template <class Work> void scale(const std::string& name, sl::span<const int> x, sl::span<int> out, Work work) {
  std::int64_t whole = 0;
  std::int64_t of_parts = 0;
  const auto in_tenths = [&] {
    of_parts = 0;
    for (std::size_t first = 0; first < x.size(); first += tenth) {
      of_parts += static_cast<std::int64_t>(work(x.subspan(first, tenth), out.subspan(first, tenth)));
    }
  };
  compare({name + " of 10 GiB",
           [&] { whole = static_cast<std::int64_t>(work(x, out)); },
           {{"10 x 1 GiB", in_tenths}},
           [&] { return whole == of_parts; }});
}

void run_scaling() {
  const auto x = sl::views::iota(10 * tenth) | sl::transform(random_at<int>{1}) | sl::to<sl::device_vector>();
  sl::device_vector<int> y(x.size(), sl::uninitialized);
  const auto rows = [](auto in) { return in | sl::views::as_matrix(in.size() / 1024, 1024); };
  scale("transform", x, y, [](auto in, auto out) { return sl::transform(in, out, std::bit_not<>{}); });
  scale("sum", x, y, [](auto in, auto /*out*/) { return sl::sum(in); });
  scale("compact", x, y, [](auto in, auto out) { return sl::compact(in, out, is_even{}); });
  scale("scan", x, y, [](auto in, auto out) { return sl::inclusive_scan(in, out, std::bit_xor<>{}); });
  scale("row sums", x, y, [&](auto in, auto out) { return sl::per_row(sl::sum)(rows(in), out); });
  scale("histogram", x, y,
        [](auto in, auto /*out*/) { return sl::sum(sl::histogram(in | sl::transform(top_byte{}), 256)); });
  scale("sort", x, y, [](auto in, auto out) { return sl::sort(in, out); });
}

const suite scaling_suite("scaling", run_scaling);

} // namespace
} // namespace bench
