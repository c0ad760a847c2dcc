// Makes `views::expand`, which has to add up its counts to know its size.
#pragma once

#include <sluice/algorithms/scan.hpp>
#include <sluice/detail/views/expand.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Adds counts, and gives -1 from the first that is negative, or too many, on.
struct add_valid_counts {
  SLUICE_DEVICE index_t operator()(index_t a, index_t b) const { return (a | b) < 0 || a > INT64_MAX - b ? -1 : a + b; }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Writes zero and then the running totals to `ends`. Returns the last, or -1 as `add_valid_counts` does.
template <class Call, class Counts>
index_t add_up_counts(const Call& running, const Counts& counts, span<index_t> ends) {
  running.set_bytes(ends.data(), 0, sizeof(index_t));
  if (!counts.empty()) {
    scan_into<scan_kind::inclusive>(running, counts, fold_reducer<index_t, add_valid_counts, false>{},
                                    memory_view(ends.subspan(1)));
  }
  return download(running, ends.data() + counts.size());
}

struct expand_fn {
  static constexpr step_traits traits{.name = "expand", .kind = step_kind::lazy, .binds_a_range = true};
  template <class Counts = void, class... F> static constexpr bool takes = index_range<Counts> && one_function<F...>;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <device_range R, index_range Counts, std::invocable<const element_t<R>&, index_t> F>
  static auto view(R&& range, Counts&& counts, F f) {
    return call_on_ranges<with_counts_read>(no_policy{}, as_flat_view(std::forward<R>(range)), as_flat_view(counts), f);
  }

  SLUICE_USAGE("x | sl::views::expand(counts, f), with a device range of integers and f(element, k)")

private:
  struct with_counts_read {
    static constexpr step_traits traits{.name = "expand", .reads_once = true};

    template <class Call, class Base, class Counts, class F>
    static auto run(const Call& running, Base& base, const Counts& counts, const F& f) {
      using result = expand_view<Base, F>;
      check_same_extent(traits.name, base.extent(), counts.extent());
      wait_for_async_work(traits.name); // It may be writing the counts.
      device_vector<index_t> ends(running, counts.size() + 1);
      const index_t size = add_up_counts(running, counts, ends.view());
      if (size < 0) {
        bad_shape(traits.name, "among the ", counts.size(), " counts one is negative, or their sum is too large");
      }
      const segment_offsets<memory_view<span<index_t>>> offsets{memory_view(ends.view()), counts.extent()};
      device_vector<index_t> landmarks(
          running, static_cast<std::size_t>(segment_landmarks<decltype(offsets)>::needed_for(size)));
      find_landmarks(running, offsets, landmarks.view());
      const typename result::places_type places(offsets, landmarks.data(), size, {});
      return result(std::move(base), f, places, shared_owner(std::move(ends)), shared_owner(std::move(landmarks)));
    }
  };
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE::views {

/// `x | expand(counts, f)` yields `f(x[i], 0)` up to `f(x[i], counts[i] - 1)` for each i in turn, with even work
/// however skewed the counts are. The results are lazy, but the counts are read at once, on the default stream, into 8
/// bytes each. Throws `shape_error` if one is negative.
inline constexpr detail::algorithm<detail::expand_fn> expand{};

} // namespace SLUICE_NAMESPACE::views
