// The elements that satisfy a predicate, and then the others.
#ifndef SLUICE_ALGORITHMS_PARTITION_HPP
#define SLUICE_ALGORITHMS_PARTITION_HPP

#include <sluice/algorithms/to.hpp>
#include <sluice/detail/views/stencil.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Writes after as many elements as a count on the device says.
struct after_count : position_map {
  const index_t* count;

  SLUICE_DEVICE index_t operator()(index_t i) const { return *count + i; }
};

/// Writes two filtered views of the same elements, one after the other, and returns the length of the first.
template <class Call, class Front, class Back, class Out>
auto store_both(const Call& running, const Front& front, const Back& back, const Out& out) {
  const index_t size = front.extent();
  check_fits(running.name(), size, out.extent());
  returned_count length(running);
  index_t* count = length.place();
  const auto rest = buffer<index_t>::scratch(running, 1);
  if constexpr (!Call::is_async) {
    if (overlap_of(front, out) == overlap::none) {
      compact_into(running, front, out, count);
      running.wait();
      compact_into(running, back, slice(out, *count, size - *count), rest.data());
      return length.get(size);
    }
  }
  const auto storage = buffer<element_t<Front>>::scratch(running, size);
  const memory_view waiting(storage.view());
  compact_into(running, back, waiting, rest.data());
  compact_into(running, front, slice(out, 0, size), count);
  if constexpr (Call::is_async) {
    write(running, counted_by(waiting, rest.data()), remap_view(out, after_count{{}, count}, size));
  } else {
    running.wait();
    write(running, slice(waiting, 0, size - *count), slice(out, *count, size - *count));
  }
  return length.get(size);
}

struct partition_fn {
  static constexpr step_traits traits{.name = "partition"};
  template <class... Args> static constexpr bool binds = one_function<Args...>;

  template <class Call, device_range R, function_of<R> Predicate>
  static auto run(const Call& running, R& range, const Predicate& predicate) {
    return run(running, range, range, predicate);
  }

  template <class Call, device_range In, device_range Out, function_of<In> Predicate>
  static auto run(const Call& running, In& in, Out& out, const Predicate& predicate) {
    check_shapes(traits.name, in, out);
    const auto elements = as_flat_view(in);
    return store_both(running, filter_view(elements, predicate), filter_view(elements, negated(predicate)),
                      flat(as_destination(out)));
  }

  SLUICE_USAGE("sl::partition(x, predicate) or (x, out, predicate), with a function object that takes the elements")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `partition(x, predicate)` moves the elements for which `predicate` is true before the others, keeping the order
/// within both, and returns their count. `partition(x, out, predicate)` writes to `out` instead. It is two passes
/// of `compact`, so it tests each element twice. In place it takes scratch as large as `x`.
inline constexpr detail::algorithm<detail::partition_fn> partition{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/placing.hpp>
#endif
