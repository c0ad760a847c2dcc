// Many needles looked up in one sorted range.
#ifndef SLUICE_ALGORITHMS_BINARY_SEARCH_HPP
#define SLUICE_ALGORITHMS_BINARY_SEARCH_HPP

#include <sluice/algorithms/to.hpp>
#include <sluice/detail/functions.hpp>
#include <sluice/detail/order.hpp>
#include <sluice/detail/segments.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

enum class lookup : std::uint8_t { lower, upper, present };

/// Each needle is a chain of dependent loads, so a thread takes one at a time.
template <lookup Lookup, class Sorted, class Needles, class Less> struct look_up {
  using value_type = std::conditional_t<Lookup == lookup::present, bool, index_t>;

  Sorted sorted;
  Needles needles;
  mutable Less less;

  SLUICE_DEVICE value_type operator()(index_t i) const {
    const auto needle = read(needles, i);
    const index_t at = first_where(0, sorted.extent(), [&](index_t s) {
      if constexpr (Lookup == lookup::upper) {
        return less(needle, read(sorted, s));
      } else {
        return !less(read(sorted, s), needle);
      }
    });
    if constexpr (Lookup == lookup::present) {
      return at < sorted.extent() && !less(needle, read(sorted, at));
    } else {
      return at;
    }
  }
};

template <lookup Lookup> struct lookup_fn {
  static constexpr std::array names{"lower_bound", "upper_bound", "binary_search"};
  static constexpr step_traits traits{.name = names[static_cast<int>(Lookup)], .binds_a_range = true};
  template <class... Args> static constexpr bool binds = range_and_function<Args...>;

  template <class Call, device_range Sorted, device_range Needles, function_object Less = default_order>
  static auto run(const Call& running, Sorted& sorted, Needles& needles, const Less& less = {}) {
    return answer(running, as_flat_view(sorted), as_flat_view(needles), destination_of(), less);
  }

  template <class Call, device_range Sorted, device_range Needles, device_range Out,
            function_object Less = default_order>
  static std::size_t run(const Call& running, Sorted& sorted, Needles& needles, Out& out, const Less& less = {}) {
    check_shapes(traits.name, needles, out);
    return answer(running, as_flat_view(sorted), as_flat_view(needles), destination_of(out), less);
  }

  SLUICE_USAGE("sl::lower_bound(sorted, needles, out, less), or upper_bound or binary_search likewise; out and less "
               "are optional")

private:
  template <class Call, class Sorted, class Needles, class Destination, class Less>
  static auto answer(const Call& running, const Sorted& sorted, const Needles& needles, const Destination& to,
                     const Less& less) {
    const auto answers = search_each(
        look_up<Lookup, Sorted, Needles, order_t<element_t<Sorted>, Less>>{sorted, needles,
                                                                           order_of<element_t<Sorted>>(less)},
        needles.extent());
    return with_output<element_t<decltype(answers)>>(running, values_and_table<Needles, Sorted>{needles, sorted}, to,
                                                     needles.extent(),
                                                     [&](const auto& out) { write(running, answers, out); });
  }
};

struct lower_bound_fn : lookup_fn<lookup::lower> {};
struct upper_bound_fn : lookup_fn<lookup::upper> {};
struct binary_search_fn : lookup_fn<lookup::present> {};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `lower_bound(sorted, needles, out, less)` writes, for each needle, the index of the first element that is not less
/// than it, and `upper_bound` that of the first that is greater. `binary_search` writes whether it is there.
/// Without `out` they return a new vector. The order is by default that of `sort`.
inline constexpr detail::algorithm<detail::lower_bound_fn> lower_bound{};
inline constexpr detail::algorithm<detail::upper_bound_fn> upper_bound{};
inline constexpr detail::algorithm<detail::binary_search_fn> binary_search{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/merging.hpp>
#endif
