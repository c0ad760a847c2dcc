// The elements that satisfy a predicate, and then the others.
#pragma once

#include <sluice/algorithms/deliver.hpp>
#include <sluice/algorithms/thrust_forms.hpp>
#include <sluice/views/stencil.hpp>

#include <thrust/partition.h>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Writes two filtered views of the same elements, one after the other, and returns the length of the first.
template <class Call, class Front, class Back, class Out>
std::size_t store_both(const Call& running, const Front& front, const Back& back, const Out& out) {
  const index_t size = front.extent();
  check_fits(running.name(), size, out.extent());
  if (overlap_of(front, out) == overlap::none) {
    const index_t count = store_survivors(running, front, out);
    store_survivors(running, back, slice(out, count, size - count));
    return static_cast<std::size_t>(count);
  }
  const auto waiting = buffer<element_t<Front>>::scratch(running, size);
  const index_t rest = store_survivors(running, back, memory_view(waiting.view()));
  store_survivors(running, front, slice(out, 0, size));
  write_elements(running, slice(memory_view(waiting.view()), 0, rest), slice(out, size - rest, rest));
  return static_cast<std::size_t>(size - rest);
}

struct partition_fn : thrust_forms<partition_fn> {
  SLUICE_THRUST_TWIN_NAMED(partition, stable_partition)
  template <class... Args> static constexpr bool binds = one_function<Args...>;

  template <class Call, device_range R, function_of<R> Predicate>
  static std::size_t run(const Call& running, R& range, const Predicate& predicate) {
    return run(running, range, range, predicate);
  }

  template <class Call, device_range In, device_range Out, function_of<In> Predicate>
  static std::size_t run(const Call& running, In& in, Out& out, const Predicate& predicate) {
    const auto elements = as_flat_view(in);
    return store_both(running, filter_view(elements, predicate), filter_view(elements, negated(predicate)),
                      flat(as_destination(out)));
  }

  template <class Call, class I, class Predicate>
  static I derived(const Call& running, I first, I last, const Predicate& predicate) {
    return after(first, run_on_iterators<partition_fn>(running, first, last, predicate));
  }

  template <class Call, class I, class S, class Predicate>
  static I derived(const Call& running, I first, I last, S stencil, const Predicate& predicate) {
    const auto elements = as_view(range_from(first, last - first));
    const auto flags = range_from(stencil, last - first);
    return after(first, store_both(running, stencilled(name, elements, flags, predicate),
                                   stencilled(name, elements, flags, negated(predicate)), elements));
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::partition(x, predicate) or (x, out, predicate), with a function "
                                  "object that takes the elements");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `partition(x, predicate)` moves the elements for which `predicate` is true before the others, keeping the order
/// within both, and returns their count. `partition(x, out, predicate)` writes to `out` instead. It is two passes
/// of `compact`, so it tests each element twice. In place it takes scratch as large as `x`.
inline constexpr detail::algorithm<detail::partition_fn> partition{};

} // namespace SLUICE_NAMESPACE
