// The private protocol between views and back ends.
//
// A position is an `index_t`, or in a two-dimensional view a `cell`, so that nothing has to divide.
// A view derives from `view_base` and provides:
//
//   value_type, reference, traits
//   fetch<N>(at, count)          Only loads. Starts to read the `count` (1 to N) adjacent elements from `at` on,
//                                and returns their raw data: anything with `[k]` and `set(k, raw)`.
//   evaluate(raw)                Only runs users' code. Gives one element, as an `optional` if the view is filtered.
//   touches(visit)               Calls `visit(region)` for the memory that the view may read or write.
//
// and, if it is writable:
//
//   element(at)                  A reference to one element.
//   store<N>(at, pack, count)    Writes adjacent elements.
//
// A flat destination that `stores_by_warp` is much faster through
//
//   store_by_warp<N>(first, pack, count)   Every lane calls it, with its pack of the warp's `count` elements.
//                                          They start at `first`, a multiple of 32.
//
// A filter that `evaluates_through` hands its element straight to the transform after it, because nvcc takes
// several instructions to move each narrow member of a tuple into an `optional`:
//
//   evaluate_through<Result>(raw, f)       Gives `f(element)`, as an `optional`.
//
// A view whose elements are tuples, of which a function may read only some members, has a type `peeked` and
//
//   peek(raw)                    Gives one element, with references in place of the members that it has not loaded.
//
// A kernel fetches several packs before it evaluates one. As a single step, loads would queue behind
// the branches in users' code. Packs are grouped by index, never by address, so that no float result
// depends on alignment.
#pragma once

#include <sluice/detail/back_end.hpp>
#include <sluice/detail/invoke.hpp>
#include <sluice/detail/pack.hpp>
#include <sluice/detail/region.hpp>
#include <sluice/memory/pitched_view.hpp>

#include <cuda/std/optional>

namespace SLUICE_NAMESPACE::detail {

using cuda::std::nullopt;
using cuda::std::optional;

struct view_traits {
  int pack_size = 16;    ///< The most elements that are worth fetching at once. A power of two.
  bool filtered = false; ///< Whether `evaluate` may drop an element.
  bool writable = false;
  bool column_major = false; ///< Whether memory runs down the view's columns.
  bool generated = false;    ///< Whether it loads nothing, so that packs save nothing.
  bool hides_loads = false;  ///< Whether it is generated, but through a user's function, which may load.
  obstacle blocked = obstacle::none;
};

/// `traits` after a change, for an adaptor to state its own in terms of its base's.
template <class Member, class Value>
constexpr view_traits with(view_traits traits, Member view_traits::* member, Value value) {
  traits.*member = value;
  return traits;
}

template <class V>
concept grid_view = lazy_view<V> && std::same_as<typename std::remove_cvref_t<V>::extent_type, shape>;

template <class V>
concept warp_destination = V::stores_by_warp;

template <class V>
concept evaluates_through = V::evaluates_through;

template <class Extent> using position_in = std::conditional_t<std::same_as<Extent, shape>, cell, index_t>;

/// What `fetch<N>` returns. Use it within device code only: nvcc's host pass sees `void`.
template <class V, int N>
using fetched_from = decltype(std::declval<const V&>().template fetch<N>(position_in<typename V::extent_type>{}, N));

/// One element, or an `optional` one from a filtered view.
template <class V, class At> SLUICE_DEVICE auto read(const V& view, At at) {
  return view.evaluate(view.template fetch<1>(at, 1)[0]);
}

template <class V> struct peeked_from : std::type_identity<typename V::value_type> {};
template <class V>
  requires requires { typename V::peeked; }
struct peeked_from<V> : std::type_identity<typename V::peeked> {};

template <class V, class... Fs>
concept peeks_for = !std::same_as<typename peeked_from<V>::type, typename V::value_type> &&
                    (takes_element<Fs, const typename V::peeked&> && ...);

/// `evaluate`, for an element that is only passed to these functions.
template <class... Fs, class V, class Raw> SLUICE_DEVICE auto argument_for(const V& view, const Raw& raw) {
  if constexpr (peeks_for<V, Fs...>) {
    return view.peek(raw);
  } else {
    return view.evaluate(raw);
  }
}

/// Whether `element(at)` gives more than a value: a view that is writable, or a zip with a part that is.
template <class V>
concept gives_references = !std::same_as<typename V::reference, typename V::value_type>;

template <class V, class At> SLUICE_DEVICE typename V::reference reference_to(const V& view, At at) {
  if constexpr (gives_references<V>) {
    return view.element(at);
  } else {
    return read(view, at);
  }
}

/// A `fetch` whose elements are not adjacent in `base`: element k comes from `locate(k)`.
template <int N, class V, class Locate> SLUICE_DEVICE auto fetch_each(const V& base, int count, Locate locate) {
  decltype(base.template fetch<N>(locate(0), 0)) fetched;
  SLUICE_UNROLL
  for (int k = 0; k < N; ++k) {
    if (k < count) {
      fetched.set(k, base.template fetch<1>(locate(k), 1)[0]);
    }
  }
  return fetched;
}

/// The same for `store`.
template <class V, class T, int N, class Locate>
SLUICE_DEVICE void store_each(const V& base, const pack<T, N>& values, int count, Locate locate) {
  SLUICE_UNROLL
  for (int k = 0; k < N; ++k) {
    if (k < count) {
      assign(base.element(locate(k)), values[k]);
    }
  }
}

/// For a view that reads memory out of order: passes each region on, marked so.
template <class V, class Visit> void touches_out_of_order(const V& base, Visit&& visit) {
  base.touches([&](region touched) {
    touched.in_order = false;
    visit(touched);
  });
}

/// For a view that holds indices, which are only read even when it is a destination.
template <class V, class Visit> void touches_as_indices(const V& indices, Visit&& visit) {
  indices.touches([&](region touched) {
    touched.read_only = true;
    visit(touched);
  });
}

/// detail/views/iterator.hpp defines it.
template <class V> class view_iterator;

/// Holds a view's extent, and gives it the members that users call.
template <class V, class Extent> class view_base {
public:
  using is_device_range = void;
  using extent_type = Extent;
  static constexpr bool is_grid = std::same_as<Extent, shape>;

  explicit view_base(Extent extent) : extent_(extent) {}

  /// The positions that can be read. In a filtered view, some yield nothing.
  [[nodiscard]] SLUICE_FN Extent extent() const { return extent_; }

  /// Whether a column past the end of a row is a position in the next row, as in dense memory.
  [[nodiscard]] bool rows_adjoin() const { return false; }

  [[nodiscard]] SLUICE_FN std::size_t size() const
    requires(!V::traits.filtered)
  {
    return static_cast<std::size_t>(count_of(extent_));
  }
  [[nodiscard]] SLUICE_FN bool empty() const { return size() == 0; }
  [[nodiscard]] SLUICE_FN std::size_t rows() const
    requires is_grid
  {
    return static_cast<std::size_t>(extent_.rows);
  }
  [[nodiscard]] SLUICE_FN std::size_t cols() const
    requires is_grid
  {
    return static_cast<std::size_t>(extent_.cols);
  }

  [[nodiscard]] auto begin() const
    requires(!V::traits.filtered)
  {
    return view_iterator<V>(static_cast<const V&>(*this), 0);
  }
  [[nodiscard]] auto end() const
    requires(!V::traits.filtered)
  {
    return begin() + count_of(extent_);
  }

  /// One element, for device code.
  template <class Self = V>
    requires(!is_grid && !Self::traits.filtered)
  SLUICE_FN typename Self::reference operator[](index_t i) const {
    return access<Self>(i);
  }
  template <class Self = V>
    requires(is_grid && !Self::traits.filtered)
  SLUICE_FN typename Self::reference operator()(index_t row, index_t col) const {
    return access<Self>(cell{row, col});
  }

private:
  template <class Self, class At> SLUICE_FN typename Self::reference access([[maybe_unused]] At at) const {
#if SLUICE_COMPILES_FOR_GPU && !defined(__CUDA_ARCH__)
    throw error("sluice: a lazy view is indexed in device code only; on the host, use sl::to_host(view)");
#else
    return reference_to(static_cast<const Self&>(*this), at);
#endif
  }

  Extent extent_;
};

} // namespace SLUICE_NAMESPACE::detail
