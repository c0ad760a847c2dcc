// The positions of the elements, in their sorted order.
#ifndef SLUICE_ALGORITHMS_ARGSORT_HPP
#define SLUICE_ALGORITHMS_ARGSORT_HPP

#include <sluice/algorithms/by.hpp>
#include <sluice/detail/algorithms/segmented.hpp>
#include <sluice/detail/algorithms/sort_records.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// A record's position within its group.
template <class Groups> struct index_in_group {
  Groups groups;

  template <class Record> SLUICE_DEVICE index_t operator()(const Record& record) const {
    const auto position = static_cast<index_t>(record.index);
    return position - groups.around(position).first;
  }
};

struct argsort_fn {
  static constexpr step_traits traits{.name = "argsort", .lifts = lifting::own, .reads_once = true};
  template <class... Args> static constexpr bool binds = optional_function<Args...>;

  template <class Call, device_range In, operator_on<element_t<In>> Less = default_order>
  static auto run(const Call& running, In& in, const Less& less = {}) {
    return of_all(running, flat(as_view(in)), destination_of(), less);
  }

  template <class Call, device_range In, device_range Out, operator_on<element_t<In>> Less = default_order>
  static std::size_t run(const Call& running, In& in, Out& out, const Less& less = {}) {
    check_shapes(traits.name, in, out);
    return of_all(running, flat(as_view(in)), destination_of(out), less);
  }

  template <class Call, class V, class Destination, class Less = default_order>
  static auto each(const Call& running, each_row /*groups*/, const V& given, const Destination& to,
                   const Less& less = {}) {
    const auto view = as_sized_view(given);
    return with_output<index_t>(running, view, to, view.extent(), [&](const auto& out) {
      if (!try_short_rows<sort_result::positions>(running, view, out, order_of<element_t<V>>(less))) {
        write_order(running, flat(view), less, equal_groups(view.extent()), out);
      }
    });
  }

  template <class Call, class Offsets, class V, class Destination, class Less = default_order>
  static auto each(const Call& running, const segment_offsets<Offsets>& offsets, const V& view, const Destination& to,
                   const Less& less = {}) {
    const within_segments<segment_offsets<Offsets>, Destination> within{offsets, to};
    return with_output<index_t>(running, view, within, view.extent(), [&](const auto& out) {
      with_ragged_groups(running, offsets, view.extent(), [&](const ragged_groups& groups) {
        write_order(running, zero_outside(as_sized_view(view), offsets), less, groups, out);
      });
    });
  }

  SLUICE_USAGE("sl::argsort(x) or sl::argsort(x, less), with a less that takes two elements")

private:
  template <class Call, class V, class Destination, class Less>
  static auto of_all(const Call& running, const V& view, const Destination& to, const Less& less) {
    if constexpr (V::traits.filtered) {
      const auto survivors = to_vector(running, view);
      return then_settle(running, [&] { return of_all(running, as_view(survivors), to, less); });
    } else {
      return with_output<index_t>(running, never_in_place<>(), to, view.extent(),
                                  [&](const auto& out) { write_order(running, view, less, one_group{}, out); });
    }
  }

  template <class Call, class V, class Less, class Groups, class Out>
  static void write_order(const Call& running, const V& view, const Less& less, const Groups& groups, const Out& out) {
    with_sorted_records(running, view, order_of<element_t<V>>(less), groups, [&](const auto& records) {
      const transform_view positions(records, index_in_group<Groups>{groups});
      if constexpr (grid_view<Out>) {
        write(running, reshape(positions, out.extent()), out);
      } else {
        write(running, positions, out);
      }
    });
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `argsort(x, less)` gives a vector of `index_t`: where each element of the stable sort is in `x`. It reads `x` once
/// and leaves it as it is. Scratch is two records of a key and a position for each element, 16 bytes for a float.
/// Under `per_row`, `per_col` and `per_segment` it keeps the shape, and positions count from the group's start.
inline constexpr detail::algorithm<detail::argsort_fn> argsort{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/fallback.hpp>
#endif
