// The k greatest of all the shards: each rank selects its own, and the lists are merged.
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

/// Two results of `top_k` merged. Among equals the earlier list's come first, and those have the lower indices.
template <class T> struct merged_greatest {
  using value_type = indexed<T>;

  span<const indexed<T>> earlier;
  span<const indexed<T>> later;

  SLUICE_DEVICE value_type operator()(index_t i) const {
    const auto earlier_size = static_cast<index_t>(earlier.size());
    const auto later_size = static_cast<index_t>(later.size());
    // Of the i elements before this one, `e` are from the earlier list.
    const index_t e = first_where(i > later_size ? i - later_size : 0, i < earlier_size ? i : earlier_size,
                                  [&](index_t taken) { return overtakes(i - 1 - taken, taken); });
    return e == earlier_size || (i - e < later_size && overtakes(i - e, e)) ? later[i - e] : earlier[e];
  }

  [[nodiscard]] SLUICE_DEVICE bool overtakes(index_t in_later, index_t in_earlier) const {
    return radix_key(later[in_later].value) > radix_key(earlier[in_earlier].value);
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Call, class V, class Destination>
auto top_k_across(const Call& running, team& ranks, const V& view, const Destination& to, std::integral auto k) {
  using T = element_t<V>;
  if constexpr (V::traits.filtered) {
    const auto survivors = to_vector(running, view);
    return then_settle(running, [&] { return top_k_across(running, ranks, as_view(survivors), to, k); });
  } else {
    const auto offsets = ranks.offsets(view.extent());
    const auto local = top_k_fn::run(running, view, k);
    auto mine = buffer<indexed<T>>::scratch(running, extent_of(local));
    write(running, transform_view(as_view(local), index_from{offsets[ranks.rank()]}), memory_view(mine.view()));
    const auto found = join_lists(
        running, ranks, offsets, std::move(mine), [&](index_t size) { return at_most(top_k_fn::traits.name, k, size); },
        [](span<indexed<T>> earlier, span<indexed<T>> later) { return merged_greatest<T>{earlier, later}; });
    const memory_view in(found.view());
    return with_output<indexed<T>>(running, in, to, in.extent(), [&](const auto& out) { write(running, in, out); });
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
