// Running folds that start afresh at each new key.
#pragma once

#include <sluice/algorithms/scan.hpp>
#include <sluice/compat/forms.hpp>
#include <sluice/detail/views/neighbours.hpp>

#include <thrust/scan.h>

namespace SLUICE_LAUNCH_NAMESPACE {

/// `Scan` is the plain scan's definition. `A::with_arguments` splits off the comparison from what that takes.
template <class A, class Scan, scan_kind Kind> struct scan_by_key_definition : thrust_forms<A, two_input_definition> {
  static constexpr bool own_rules = true;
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
    check_shapes(A::name, values, out);
    return A::with_arguments(scanner(running, as_flat_view(keys), as_flat_view(values), destination_of(out)), args...);
  }

  template <class Call, class It, class J, class O, class... Args>
  static O derived(const Call& running, It first, It last, J values, O out, const Args&... args) {
    return after(out, run_on_iterators<A>(running, first, last, values, out, args...));
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>,
                  "sluice: write sl::inclusive_scan_by_key(keys, values, out, same, op) or "
                  "sl::exclusive_scan_by_key(keys, values, out, init, same, op); all after the values is optional");
  }

private:
  template <class Call, class Keys, class Values, class Destination>
  static auto scanner(const Call& running, const Keys& keys, const Values& values, const Destination& to) {
    return [&](const auto& equal, const auto&... args) {
      const auto reducer = Scan::template reducer<element_t<Values>, typename stored_in<Destination>::type>(args...);
      const auto marked = zip_views(A::name, values, edges_of_runs<side::after>(keys, equal));
      const segmented_scan<Kind, std::remove_const_t<decltype(reducer)>> restarting{reducer};
      return deliver<typename decltype(reducer)::result>(running, marked, to, marked.extent(), [&](const auto& out) {
        scan_into<Kind>(running, marked, restarting, out);
      });
    };
  }
};

struct inclusive_scan_by_key_fn
    : scan_by_key_definition<inclusive_scan_by_key_fn, inclusive_scan_fn, scan_kind::inclusive> {
  SLUICE_THRUST_TWIN(inclusive_scan_by_key)

  template <function_object Equal = cuda::std::equal_to<>, function_object... Op>
  static auto with_arguments(auto scan, const Equal& equal = {}, const Op&... op) {
    return scan(equal, op...);
  }
};

struct exclusive_scan_by_key_fn
    : scan_by_key_definition<exclusive_scan_by_key_fn, exclusive_scan_fn, scan_kind::exclusive> {
  SLUICE_THRUST_TWIN(exclusive_scan_by_key)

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
