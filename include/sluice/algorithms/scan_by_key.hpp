// Running folds that start afresh at each new key.
#ifndef SLUICE_ALGORITHMS_SCAN_BY_KEY_HPP
#define SLUICE_ALGORITHMS_SCAN_BY_KEY_HPP

#include <sluice/algorithms/scan.hpp>
#include <sluice/detail/functions.hpp>
#include <sluice/detail/views/neighbours.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// `Scan` is the plain scan's definition. `A::with_arguments` splits off the comparison from what that takes.
template <class A, class Scan, scan_kind Kind> struct scan_by_key_definition {
  template <class Values = void, class... Rest>
  static constexpr bool takes = device_range<Values> && sizeof...(Rest) <= 3;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class Call, device_range Keys, device_range Values, class... Args>
    requires(!device_range<Args> && ...)
  static auto run(const Call& running, Keys& keys, Values& values, const Args&... args) {
    return A::with_arguments(scanner(running, as_flat_view(keys), as_flat_view(values), destination_of()), args...);
  }

  template <class Call, device_range Keys, device_range Values, device_range Out, class... Args>
  static std::size_t run(const Call& running, Keys& keys, Values& values, Out& out, const Args&... args) {
    check_shapes(A::traits.name, values, out);
    return A::with_arguments(scanner(running, as_flat_view(keys), as_flat_view(values), destination_of(out)), args...);
  }

  SLUICE_USAGE("sl::inclusive_scan_by_key(keys, values, out, same, op) or sl::exclusive_scan_by_key(keys, values, out, "
               "init, same, op); all after the values is optional")

private:
  template <class Call, class Keys, class Values, class Destination>
  static auto scanner(const Call& running, const Keys& keys, const Values& values, const Destination& to) {
    return [&](const auto& equal, const auto&... args) {
      const auto reducer = Scan::template reducer<element_t<Values>, typename stored_in<Destination>::type>(args...);
      const auto marked = zip_views(A::traits.name, values, edges_of_runs<side::after>(keys, equal));

      return with_output<typename decltype(reducer)::result>(
          running, marked, to, marked.extent(),
          [&](const auto& out) { scan_runs_into<Kind>(running, marked, reducer, out); });
    };
  }
};

struct inclusive_scan_by_key_fn
    : scan_by_key_definition<inclusive_scan_by_key_fn, inclusive_scan_fn, scan_kind::inclusive> {
  static constexpr step_traits traits{.name = "inclusive_scan_by_key", .binds_a_range = true};

  template <function_object Equal = cuda::std::equal_to<>, function_object... Op>
  static auto with_arguments(auto scan, const Equal& equal = {}, const Op&... op) {
    return scan(equal, op...);
  }
};

struct exclusive_scan_by_key_fn
    : scan_by_key_definition<exclusive_scan_by_key_fn, exclusive_scan_fn, scan_kind::exclusive> {
  static constexpr step_traits traits{.name = "exclusive_scan_by_key", .binds_a_range = true};

  static auto with_arguments(auto scan) { return scan(cuda::std::equal_to<>{}); }

  template <class Init, function_object Equal = cuda::std::equal_to<>, function_object... Op>
  static auto with_arguments(auto scan, const Init& init, const Equal& equal = {}, const Op&... op) {
    return scan(equal, init, op...);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `inclusive_scan_by_key(keys, values, out, same, op)` and `exclusive_scan_by_key(keys, values, out, init, same, op)`
/// scan the values of each run of equal keys, in one pass and by the plain scans' rules. All after `values` is
/// optional.
inline constexpr detail::algorithm<detail::inclusive_scan_by_key_fn> inclusive_scan_by_key{};
inline constexpr detail::algorithm<detail::exclusive_scan_by_key_fn> exclusive_scan_by_key{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/searching.hpp>
#endif
