// The first k of all the shards: each rank selects its own, and the lists are merged.
#pragma once

#include <sluice/algorithms/top_k.hpp>
#include <sluice/mpi/join.hpp>

namespace SLUICE_NAMESPACE::detail {

struct index_from {
  index_t offset;

  template <class T> SLUICE_DEVICE indexed<T> operator()(const indexed<T>& element) const {
    return {offset + element.index, element.value};
  }
};

/// Two ranks' lists merged, for each of some groups. Among equals the earlier list's come first, and those have the
/// lower indices.
template <class T, class Order> struct merged_lists {
  using value_type = indexed<T>;

  const indexed<T>* earlier;
  const indexed<T>* later;
  index_t earlier_size;
  index_t later_size;
  index_t size;
  by_entry<Order> less;

  SLUICE_DEVICE value_type operator()(index_t i) const {
    const index_t group = i / size;
    return merged_entry(earlier + (group * earlier_size), earlier_size, later + (group * later_size), later_size,
                        i % size, less);
  }
};

template <class A> inline constexpr bool is_first_k = one_of<A, top_k_fn, bottom_k_fn>;

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// `local` holds this rank's list for each of `groups` groups, of which it has `length` elements. Returns the lists of
/// the whole, end to end.
template <class Call, class T, class Order>
buffer<indexed<T>> join_best(const Call& running, team& ranks, span<indexed<T>> local, index_t groups, index_t length,
                             index_t k, const Order& order) {
  const auto offsets = ranks.offsets(length);
  auto mine = buffer<indexed<T>>::scratch(running, groups * std::min(k, length));
  write(running, transform_view(slice(memory_view(local), 0, extent_of(mine)), index_from{offsets[ranks.rank()]}),
        memory_view(mine.view()));
  const auto merge = [&](span<indexed<T>> earlier, span<indexed<T>> later) {
    const index_t earlier_size = extent_of(earlier) / groups;
    const index_t later_size = extent_of(later) / groups;
    return merged_lists<T, Order>{
        earlier.data(), later.data(), earlier_size, later_size, std::min(k, earlier_size + later_size), {order}};
  };
  return join_lists(
      running, ranks, offsets, std::move(mine), [&](index_t size) { return groups * std::min(k, size); }, merge);
}

template <class A, class Call, class V, class Destination, class Less = default_order>
auto first_k_across(const Call& running, team& ranks, const V& view, const Destination& to, std::integral auto most,
                    const Less& less = {}) {
  using T = element_t<V>;
  const index_t k = at_most(A::traits.name, most, INT64_MAX);
  const auto room = A::list_of_all(running, view, std::min(k, view.extent()), less);
  const index_t length = V::traits.filtered ? download(running, room.lists().seen) : view.extent();
  const auto found = join_best(running, ranks, room.entries(), 1, length, k, A::template order_for<T>(less));
  const memory_view in(found.view());
  return with_output<indexed<T>>(running, in, to, in.extent(), [&](const auto& out) { write(running, in, out); });
}

/// For each column of a matrix whose rows are the shards.
template <class A, class Call, class V, class Destination, class Less = default_order>
auto first_k_of_cols_across(const Call& running, team& ranks, const V& view, const Destination& to,
                            std::integral auto most, const Less& less = {}) {
  using T = element_t<V>;
  static_assert(!V::traits.filtered, "sluice: within across, per_col of top_k or bottom_k takes no filter");
  const auto [rows, cols] = view.extent();
  const index_t k = at_most(A::traits.name, most, INT64_MAX);
  const auto order = A::template order_for<T>(less);
  const list_room<T> room(running, cols, std::min(k, rows), false);
  if (!room.entries().empty()) {
    keep_first(running, transposed(view), order, matrix_rows{{cols, rows}}, room.lists());
  }
  const auto found = join_best(running, ranks, room.entries(), cols, rows, k, order);
  const auto lists = transposed(reshape(memory_view(found.view()), {cols, cols > 0 ? extent_of(found) / cols : 0}));
  return with_output<indexed<T>>(running, lists, to, lists.extent(),
                                 [&](const auto& out) { write(running, lists, out); });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
