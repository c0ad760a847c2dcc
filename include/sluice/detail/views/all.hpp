// Makes a view of any device range: views are copied, lvalue containers borrowed, rvalue ones owned.
#pragma once

#include <sluice/detail/views/bits.hpp>
#include <sluice/detail/views/iterator.hpp>
#include <sluice/detail/views/mdspan.hpp>

#include <atomic>

namespace SLUICE_NAMESPACE::detail {

/// Shares ownership of a container between host copies of a view. Copies on the device do not count,
/// which is why this is not a `std::shared_ptr`.
class shared_owner {
  struct counted {
    std::atomic<long> owners{1};
    virtual ~counted() = default;
  };
  template <class Container> struct holder : counted {
    explicit holder(Container&& from) : container(std::move(from)) {}
    Container container;
  };

public:
  /// Moving a container leaves its elements where they are.
  template <class Container>
    requires requires(Container& container) { container.data(); }
  explicit shared_owner(Container container) : held_(new holder<Container>(std::move(container))) {}

  SLUICE_FN shared_owner(const shared_owner& other) : held_(other.held_) {
#ifndef __CUDA_ARCH__
    ++held_->owners;
#endif
  }
  shared_owner& operator=(shared_owner other) noexcept {
    std::swap(held_, other.held_);
    return *this;
  }
  SLUICE_FN ~shared_owner() {
#ifndef __CUDA_ARCH__
    if (--held_->owners == 0) {
      delete held_;
    }
#endif
  }

private:
  counted* held_;
};

struct owning_map : identity_map {
  shared_owner owner;
};

template <stored_range R> auto leaf_of(R& range) { return memory_view(borrow(range)); }
template <bit_range R> auto leaf_of(R& range) { return bits_view(range.view()); }

/// Spans and pitched views are their leaf's memory; containers are not.
template <class R>
concept container = !std::same_as<std::remove_cvref_t<R>, decltype(leaf_of(std::declval<R&>()).memory())>;

template <device_range R> auto as_view(R&& range) {
  if constexpr (lazy_view<R>) {
    static_assert(view_protocol<std::remove_cvref_t<R>>);
    return std::forward<R>(range);
  } else if constexpr (strided_mdspan<R>) {
    return view_of_mdspan(range);
  } else if constexpr (std::is_lvalue_reference_v<R> || !container<R>) {
    return leaf_of(range);
  } else {
    std::remove_cv_t<R> owned = std::forward<R>(range);
    auto leaf = leaf_of(owned);
    return remap_view(leaf, owning_map{{}, shared_owner(std::move(owned))}, leaf.extent());
  }
}

template <class R> using view_t = decltype(as_view(std::declval<R>()));

/// For what needs a size or random access.
template <device_range R> auto as_sized_view(R&& range) {
  static_assert(!filtered_range<R>, "sluice: a filtered view has no size and no random access; filter later in the "
                                    "pipeline, or store it first with | sl::to<sl::device_vector>()");
  return as_view(std::forward<R>(range));
}

template <device_range R> auto as_flat_view(R&& range) { return flat(as_sized_view(std::forward<R>(range))); }

template <device_range R> auto as_grid_view(R&& range) {
  static_assert(grid_view<view_t<R>>, "sluice: this needs rows and columns; pass a matrix or a pitched_view, "
                                      "or add | sl::views::as_matrix(rows, cols)");
  return as_view(std::forward<R>(range));
}

template <device_range R> auto as_destination(R&& range) {
  static_assert(view_t<R>::traits.writable,
                "sluice: this destination is const or computed; write to a container, a span, or a view of one");
  auto out = as_view(std::forward<R>(range));
  if constexpr (lazy_view<R>) {
    if (regions::of(out).writes_own_indices(false)) {
      bad_shape("gather", "the destination overlaps its own indices; copy them first, or use sl::scatter");
    }
  }
  return out;
}

/// A user's count, cut down to `limit`.
template <std::integral Count> index_t at_most(const char* who, Count count, index_t limit) {
  return std::cmp_greater(+count, limit) ? limit : checked_length(who, count);
}

} // namespace SLUICE_NAMESPACE::detail
