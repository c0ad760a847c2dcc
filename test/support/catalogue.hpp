// Every algorithm in one shape, beside the STL's answer, so that one test can put them all through one kind of trouble.
#pragma once

#include "common.hpp"
#include "types.hpp"

#include <sluice/sluice.hpp>

#include <functional>

namespace test {

/// It reads `x`, whose values are 0 to 100, and writes only its answer, to the start of `out`.
template <class Policy> struct entry {
  const char* name;
  std::function<void(Policy policy, sl::span<int> x, sl::span<int> out)> run;
  std::function<std::vector<int>(std::vector<int> x)> expected;
};

/// What any answer fits in.
constexpr std::size_t room_for(std::size_t n) { return (2 * n) + 128; }

namespace parts {

using host = std::vector<int>;
using ints = sl::span<int>;
namespace views = sl::views;

constexpr std::size_t cols = 7;
constexpr int bins = 101;

struct as_int {
  template <class T> SLUICE_FN int operator()(const sl::indexed<T>& found) const {
    return static_cast<int>(found.index);
  }
  template <class T> SLUICE_FN int operator()(const T& value) const { return static_cast<int>(value); }
};
struct keep_right {
  SLUICE_FN int operator()(int /*left*/, int right) const { return right; }
};
struct double_it {
  SLUICE_FN void operator()(int& v) const { v *= 2; }
};
struct half {
  SLUICE_FN int operator()(int v) const { return v % 2; }
};
struct sum_less_count {
  SLUICE_FN int operator()(std::int64_t sum, std::size_t count) const {
    return static_cast<int>(sum - static_cast<std::int64_t>(count));
  }
};
struct above_right {
  SLUICE_FN int operator()(const sl::window<int, 1, 1>& at) const { return at(-1, 1); }
};
struct plus_copy {
  SLUICE_FN int operator()(int v, sl::index_t copy) const { return v + static_cast<int>(copy); }
};

/// Stores a result, whether that is on the host or on the device.
template <class Policy, class Result> void put(Policy policy, Result&& result, ints out) {
  if constexpr (requires { result.view(); }) {
    sl::transform(policy, result.view(), out, as_int{});
  } else {
    sl::fill(policy, out.subspan(0, 1), as_int{}(result));
  }
}

template <class Policy> sl::device_vector<int> copy_of(Policy policy, ints x) {
  return sl::device_vector<int>(policy, x);
}

template <class Policy> sl::device_vector<int> sorted(Policy policy, ints x) {
  auto copy = copy_of(policy, x);
  sl::sort(policy, copy);
  return copy;
}

inline sl::pitched_view<int> rows_of(ints x) { return {x.data(), x.size() / cols, cols}; }
inline auto parities(ints x) { return x | sl::transform(half{}); }

inline host sorted(host x) {
  std::ranges::sort(x);
  return x;
}
template <class F> host each(host x, F f) {
  std::ranges::transform(x, x.begin(), f);
  return x;
}
inline host odd_ones(host x) {
  std::erase_if(x, std::not_fn(is_odd{}));
  return x;
}
inline host reversed(const host& x) { return {x.rbegin(), x.rend()}; }
inline int total(const host& x) { return std::accumulate(x.begin(), x.end(), 0); }
inline host scanned(host x) {
  std::partial_sum(x.begin(), x.end(), x.begin());
  return x;
}
inline host places_of_largest(const host& x, std::size_t k) {
  host places(x.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, std::greater<>{}, [&](int i) { return x[i]; });
  places.resize(std::min(k, x.size()));
  return places;
}
inline host transposed(const host& x) {
  host turned;
  for (std::size_t col = 0; col < cols; ++col) {
    for (std::size_t row = 0; row < x.size() / cols; ++row) {
      turned.push_back(x[(row * cols) + col]);
    }
  }
  return turned;
}

/// `f` of each group in turn, joined. `end(x, first)` says where the group from `first` on ends.
template <class End, class F> auto by_group(End end, F f) {
  return [=](const host& x) {
    host joined;
    for (auto first = x.begin(), last = first; (last = end(x, first)) != first; first = last) {
      std::ranges::copy(f(host(first, last)), std::back_inserter(joined));
    }
    return joined;
  };
}
template <class F> auto by_row(F f) {
  return by_group([](const host& x, auto first) { return x.end() - first < int{cols} ? first : first + cols; }, f);
}
template <class F> auto by_parity(F f) {
  return by_group([](const host& x,
                     auto first) { return std::find_if(first, x.end(), [&](int v) { return v % 2 != *first % 2; }); },
                  f);
}
inline host just_total(const host& x) { return {total(x)}; }

/// The sum of the even values, and that of the odd ones.
inline host totals_by_parity(const host& x) { return {total(x) - total(odd_ones(x)), total(odd_ones(x))}; }

template <class P> std::vector<entry<P>> element_wise() {
  return {
      {"copy", [](P p, ints x, ints out) { sl::copy(p, x, out); }, std::identity{}},
      {"transform", [](P p, ints x, ints out) { sl::transform(p, x, out, twice{}); },
       [](const host& x) { return each(x, twice{}); }},
      {"reverse", [](P p, ints x, ints out) { x | views::reverse | sl::into(p, out); }, reversed},
      {"transpose", [](P p, ints x, ints out) { views::transpose(rows_of(x)) | sl::into(p, out); }, transposed},
      {"fill", [](P p, ints x, ints out) { sl::fill(p, out.subspan(0, x.size()), 5); },
       [](const host& x) { return host(x.size(), 5); }},
      {"for_each", [](P p, ints x, ints out) { sl::for_each(p, out.subspan(0, sl::copy(p, x, out)), double_it{}); },
       [](const host& x) { return each(x, twice{}); }},
      {"replace_if", [](P p, ints x, ints out) { sl::replace_if(p, x, out, is_odd{}, 0); },
       [](const host& x) { return each(x, [](int v) { return v % 2 == 0 ? v : 0; }); }},
      {"adjacent_difference", [](P p, ints x, ints out) { sl::adjacent_difference(p, x, out); },
       [](host x) {
         std::adjacent_difference(x.begin(), x.end(), x.begin());
         return x;
       }},
      {"scatter", [](P p, ints x, ints out) { sl::scatter(p, x, views::iota(x.size()) | views::reverse, out); },
       reversed},
      {"windows",
       [](P p, ints x, ints out) {
         sl::transform(p, rows_of(x) | views::windows<1, 1>(sl::border::constant(5)), out, above_right{});
       },
       [](const host& x) {
         host moved(x.size() / cols * cols, 5);
         for (std::size_t i = cols; i < moved.size(); ++i) {
           moved[i] = (i + 1) % cols == 0 ? 5 : x[i - cols + 1];
         }
         return moved;
       }},
      {"matmul", [](P p, ints x, ints out) { sl::matmul(p, rows_of(x), sl::device_vector<int>(p, cols, 1), out); },
       by_row(just_total)},
  };
}

template <class P> std::vector<entry<P>> folding() {
  return {
      {"sum", [](P p, ints x, ints out) { sl::sum(p, x, out); }, just_total},
      {"reduce", [](P p, ints x, ints out) { put(p, sl::reduce(p, x, 7, keep_right{}), out); },
       [](const host& x) { return host{x.empty() ? 7 : x.back()}; }},
      {"count_if", [](P p, ints x, ints out) { sl::count_if(p, x, out, is_odd{}); },
       [](const host& x) { return host{static_cast<int>(odd_ones(x).size())}; }},
      {"argmax", [](P p, ints x, ints out) { put(p, sl::argmax(p, x), out); },
       [](const host& x) { return x.empty() ? host{-1} : places_of_largest(x, 1); }},
      {"find", [](P p, ints x, ints out) { put(p, sl::find(p, x, 50), out); },
       [](const host& x) {
         const auto found = std::ranges::find(x, 50);
         return host{found == x.end() ? -1 : static_cast<int>(found - x.begin())};
       }},
      {"inclusive_scan", [](P p, ints x, ints out) { sl::inclusive_scan(p, x, out); }, scanned},
      {"inclusive_scan_by_key", [](P p, ints x, ints out) { sl::inclusive_scan_by_key(p, parities(x), x, out); },
       by_parity(scanned)},
      {"reduce_by_key",
       [](P p, ints x, ints out) { sl::reduce_by_key(p, parities(x), x, sl::device_vector<int>(p, x.size()), out); },
       by_parity(just_total)},
      {"histogram", [](P p, ints x, ints out) { sl::histogram(p, x, out.subspan(0, bins)); },
       [](const host& x) {
         host counts(bins);
         std::ranges::for_each(x, [&](int v) { ++counts[v]; });
         return counts;
       }},
      {"fanout",
       [](P p, ints x, ints out) { (sl::fanout(sl::sum, sl::count) | sl::transform(sum_less_count{}))(p, x, out); },
       [](const host& x) { return host{total(x) - static_cast<int>(x.size())}; }},
      {"per_window", [](P p, ints x, ints out) { sl::per_window(p, x, out, 40, sl::reduce(keep_right{})); },
       [](const host& x) { return host(x.begin() + std::min<std::ptrdiff_t>(39, std::ssize(x)), x.end()); }},
      {"per_bin", [](P p, ints x, ints out) { sl::per_bin(p, x, out, 2, half{}, sl::sum); }, totals_by_parity},
  };
}

template <class P> std::vector<entry<P>> lifted() {
  return {
      {"per_row sum", [](P p, ints x, ints out) { sl::per_row(sl::sum)(p, rows_of(x), out); }, by_row(just_total)},
      {"per_col sum", [](P p, ints x, ints out) { sl::per_col(sl::sum)(p, rows_of(x), out); },
       [](const host& x) {
         host totals(cols);
         for (std::size_t i = 0; i < x.size() / cols * cols; ++i) {
           totals[i % cols] += x[i];
         }
         return totals;
       }},
      {"per_segment sum",
       [](P p, ints x, ints out) {
         const auto offsets = views::iota(x.size() + 1) | views::stride(cols) | sl::to<sl::device_vector>(p);
         sl::per_segment(offsets, sl::sum)(p, x, out);
       },
       by_row(just_total)},
      {"per_row scan", [](P p, ints x, ints out) { sl::per_row(sl::inclusive_scan)(p, rows_of(x), out); },
       by_row(scanned)},
      {"per_row reduce_then",
       [](P p, ints x, ints out) { sl::per_row(sl::reduce_then(sl::sum, std::minus<>{}))(p, rows_of(x), out); },
       by_row([](const host& row) { return each(row, [&](int v) { return v - total(row); }); })},
      {"per_row sort", [](P p, ints x, ints out) { sl::per_row(sl::sort)(p, rows_of(x), out); },
       by_row([](const host& row) { return sorted(row); })},
      {"per_row top_k", [](P p, ints x, ints out) { put(p, sl::per_row(sl::top_k(2))(p, rows_of(x)), out); },
       by_row([](const host& row) { return places_of_largest(row, 2); })},
  };
}

template <class P> std::vector<entry<P>> selecting() {
  return {
      {"compact", [](P p, ints x, ints out) { sl::compact(p, x, out, is_odd{}); }, odd_ones},
      {"select by a mask",
       [](P p, ints x, ints out) { x | views::select(parities(x) | sl::to<sl::bit_mask>(p)) | sl::into(p, out); },
       odd_ones},
      {"unique", [](P p, ints x, ints out) { sl::unique(p, x, out); },
       [](host x) {
         x.erase(std::ranges::unique(x).begin(), x.end());
         return x;
       }},
      {"partition", [](P p, ints x, ints out) { sl::partition(p, x, out, is_odd{}); },
       [](host x) {
         std::ranges::stable_partition(x, is_odd{});
         return x;
       }},
      {"sort", [](P p, ints x, ints out) { sl::sort(p, x, out); }, [](const host& x) { return sorted(x); }},
      {"top_k", [](P p, ints x, ints out) { put(p, sl::top_k(p, x, 10), out); },
       [](const host& x) { return places_of_largest(x, 10); }},
      {"argsort", [](P p, ints x, ints out) { sl::argsort(p, x, out, std::greater<>{}); },
       [](const host& x) { return places_of_largest(x, x.size()); }},
      {"quantiles", [](P p, ints x, ints out) { x.empty() ? 0 : sl::quantiles(p, x, out, {1, 0}); },
       [](const host& x) { return x.empty() ? host{} : host{std::ranges::max(x), std::ranges::min(x)}; }},
      {"merge", [](P p, ints x, ints out) { sl::merge(p, sorted(p, x), sorted(p, x), out); },
       [](host x) {
         x.reserve(2 * x.size());
         std::copy_n(x.begin(), x.size(), std::back_inserter(x));
         return sorted(x);
       }},
      {"lower_bound", [](P p, ints x, ints out) { sl::lower_bound(p, sorted(p, x), x, out); },
       [](const host& x) {
         const host all = sorted(x);
         return each(x, [&](int v) { return static_cast<int>(std::ranges::lower_bound(all, v) - all.begin()); });
       }},
  };
}

/// Those that need a size on the host.
template <class P> std::vector<entry<P>> waiting() {
  return {
      {"to", [](P p, ints x, ints out) { put(p, x | sl::compact(is_odd{}) | sl::to<sl::device_vector>(p), out); },
       odd_ones},
      {"set_union", [](P p, ints x, ints out) { sl::set_union(p, sorted(p, x), sorted(p, x), out); },
       [](const host& x) { return sorted(x); }},
      {"expand", [](P p, ints x, ints out) { x | views::expand(parities(x), plus_copy{}) | sl::into(p, out); },
       odd_ones},
      {"per_key", [](P p, ints x, ints out) { put(p, sl::per_key(p, x, half{}, sl::sum).second, out); },
       [](const host& x) {
         const host both = totals_by_parity(x);
         const std::size_t odd = odd_ones(x).size();
         return host(both.begin() + (odd == x.size() ? 1 : 0), both.end() - (odd == 0 ? 1 : 0));
       }},
      {"distinct", [](P p, ints x, ints out) { sl::distinct(p, x, out); },
       [](const host& x) {
         host values = sorted(x);
         values.erase(std::ranges::unique(values).begin(), values.end());
         return values;
       }},
      {"join", [](P p, ints x, ints out) { put(p, sl::join(p, x, sl::device_vector<int>(p, 2, 50)).first, out); },
       [](const host& x) {
         host places;
         for (int i = 0; i < std::ssize(x); ++i) {
           places.insert(places.end(), x[i] == 50 ? 2 : 0, i);
         }
         return places;
       }},
  };
}

} // namespace parts

template <class Policy> std::vector<entry<Policy>> catalogue() {
  std::vector<entry<Policy>> all;
  const auto add = [&](const std::vector<entry<Policy>>& some) { all.insert(all.end(), some.begin(), some.end()); };
  add(parts::element_wise<Policy>());
  add(parts::folding<Policy>());
  add(parts::lifted<Policy>());
  add(parts::selecting<Policy>());
  if constexpr (!Policy::is_async) {
    add(parts::waiting<Policy>());
  }
  return all;
}

/// An input and a destination within one allocation, with guards on every side.
class arena {
public:
  static constexpr int guard = -7;

  /// `shift` is how far the destination starts after the input does.
  arena(const std::vector<int>& values, std::size_t offset, std::ptrdiff_t shift)
      : first_(offset + 4), out_(first_ + shift), size_(values.size()),
        before_(std::max(first_, out_) + room_for(size_) + 4, guard), memory_(before_.size(), sl::uninitialized) {
    load(values);
  }
  explicit arena(const std::vector<int>& values, std::size_t offset = 0)
      : arena(values, offset, static_cast<std::ptrdiff_t>(values.size() + offset + 1)) {}

  /// Starts again, with as many values as before.
  void load(const std::vector<int>& values) {
    std::ranges::copy(values, &before_[first_]);
    sl::copy(before_, memory_);
  }

  [[nodiscard]] sl::span<int> x() { return memory_.subspan(first_, size_); }
  [[nodiscard]] sl::span<int> out() { return memory_.subspan(out_, room_for(size_)); }

  /// Whether the destination starts with `answer`, and nothing else has changed.
  [[nodiscard]] boost::test_tools::predicate_result holds(const std::vector<int>& answer) const {
    std::vector<int> after = before_;
    std::ranges::copy(answer, &after[out_]);
    return same(memory_, after);
  }

private:
  std::size_t first_;
  std::size_t out_;
  std::size_t size_;
  std::vector<int> before_;
  sl::device_vector<int> memory_;
};

} // namespace test
