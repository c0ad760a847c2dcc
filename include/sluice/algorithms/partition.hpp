// The elements that satisfy a predicate, and then the others.
#pragma once

#include <sluice/detail/algorithms/output.hpp>
#include <sluice/compat/forms.hpp>
#include <sluice/detail/views/stencil.hpp>

#include <thrust/partition.h>

namespace SLUICE_NAMESPACE::detail {

/// Writes after as many elements as a count on the device says.
struct after_count : position_map {
  const index_t* count;

  SLUICE_DEVICE index_t operator()(index_t i) const { return *count + i; }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Writes two filtered views of the same elements, one after the other, and returns the length of the first.
template <class Call, class Front, class Back, class Out>
auto store_both(const Call& running, const Front& front, const Back& back, const Out& out) {
  const index_t size = front.extent();
  check_fits(running.name(), size, out.extent());
  return produce_count(running, size, [&](index_t* count) {
    const auto rest = buffer<index_t>::scratch(running, 1);
    if constexpr (!Call::is_async) {
      if (overlap_of(front, out) == overlap::none) {
        write_survivors(running, front, out, count);
        running.wait();
        write_survivors(running, back, slice(out, *count, size - *count), rest.data());
        return;
      }
    }
    const auto storage = buffer<element_t<Front>>::scratch(running, size);
    const memory_view waiting(storage.view());
    write_survivors(running, back, waiting, rest.data());
    write_survivors(running, front, slice(out, 0, size), count);
    if constexpr (Call::is_async) {
      write_where(running, counted_by(waiting, rest.data()), remap_view(out, after_count{{}, count}, size));
    } else {
      running.wait();
      write_elements(running, slice(waiting, 0, size - *count), slice(out, *count, size - *count));
    }
  });
}

struct partition_fn : thrust_forms<partition_fn> {
  SLUICE_THRUST_TWIN_NAMED(partition, stable_partition)
  template <class... Args> static constexpr bool binds = one_function<Args...>;

  template <class Call, device_range R, function_of<R> Predicate>
  static auto run(const Call& running, R& range, const Predicate& predicate) {
    return run(running, range, range, predicate);
  }

  template <class Call, device_range In, device_range Out, function_of<In> Predicate>
  static auto run(const Call& running, In& in, Out& out, const Predicate& predicate) {
    check_shapes(name, in, out);
    const auto elements = as_flat_view(in);
    return store_both(running, filter_view(elements, predicate), filter_view(elements, negated(predicate)),
                      flat(as_destination(out)));
  }

  template <class Call, class It, class Predicate>
  static It derived(const Call& running, It first, It last, const Predicate& predicate) {
    return after(first, run_on_iterators<partition_fn>(running, first, last, predicate));
  }

  template <class Call, class It, class S, class Predicate>
  static It derived(const Call& running, It first, It last, S stencil, const Predicate& predicate) {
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
