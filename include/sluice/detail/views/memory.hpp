// The leaf of most pipelines: stored elements as a view.
#pragma once

#include <sluice/detail/memory/transfer.hpp>
#include <sluice/detail/views/protocol.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/wide_access.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

/// `Memory` is a `span`, a `strided_span` or a `pitched_view`.
template <class Memory>
class [[nodiscard]] memory_view : public view_base<memory_view<Memory>, decltype(extent_of(Memory{}))> {
  using T = std::remove_pointer_t<decltype(Memory{}.data())>;
  static constexpr bool strided = std::same_as<Memory, strided_span<T>>;
  /// On the CPU, each copy of a struct from one pack or tuple to the next may go through the stack.
  static constexpr bool by_address =
      blocks_kernels<std::remove_const_t<T>> || (SLUICE_HAS_KERNELS == 0 && std::is_class_v<T>);

public:
  using value_type = std::remove_const_t<T>;
  using reference = std::conditional_t<std::is_const_v<T>, value_type, T&>;
  static constexpr view_traits traits{.pack_size = pack_size_of<T>,
                                      .bytes = sizeof(T),
                                      .writable = !std::is_const_v<T>,
                                      .loads_plainly = true,
                                      .blocked = blocks_kernels<value_type>};

  explicit memory_view(Memory memory) : memory_view::view_base(extent_of(memory)), memory_(memory) {}

  [[nodiscard]] SLUICE_FN Memory memory() const { return memory_; }
  [[nodiscard]] bool rows_adjoin() const { return is_dense(as_rows(memory_)); }
  template <class Visit> void touches(Visit&& visit) const { visit(region(as_rows(memory_))); }

  // Never checked: a column may run on into the next row, and what Thrust's `gather` reads has no known end.
  [[nodiscard]] SLUICE_DEVICE T& element(index_t i) const {
    if constexpr (strided) {
      return *advance_bytes(memory_.data(), i * static_cast<index_t>(memory_.stride()));
    } else {
      return memory_.data()[i];
    }
  }
  [[nodiscard]] SLUICE_DEVICE T& element(cell at) const {
    return advance_bytes(memory_.data(), at.row * static_cast<index_t>(memory_.pitch()))[at.col];
  }

#if SLUICE_HAS_KERNELS
  /// Whether a whole pack, if it `is_aligned`, moves in fewer accesses than its elements would.
  template <int N> static constexpr bool is_wide = wide_access<value_type, N>::pays && !strided && !traits.blocked;

  template <int N, class At> [[nodiscard]] SLUICE_DEVICE bool is_aligned(At at) const {
    return wide_access<value_type, N>::is_aligned(&element(at));
  }
  template <int N, class At> [[nodiscard]] SLUICE_DEVICE pack<value_type, N> fetch_aligned(At at) const {
    return wide_access<value_type, N>::load(&element(at));
  }
#endif

  /// An element that cannot be held in registers is fetched as its address.
  template <int N, class At>
    requires(by_address) // NOLINT(*-redundant-parentheses): the attribute would be taken for a subscript
  [[nodiscard]] SLUICE_DEVICE pack<T*, N> fetch(At at, int /*count*/) const {
    pack<T*, N> address;
    address.set(0, &element(at));
    return address;
  }

  template <int N, class At>
    requires(!by_address)
  [[nodiscard]] SLUICE_DEVICE pack<value_type, N> fetch(At at, int count) const {
#if SLUICE_HAS_KERNELS
    if constexpr (is_wide<N>) {
      if (count == N && is_aligned<N>(at)) {
        return fetch_aligned<N>(at);
      }
      if constexpr (alignof(T) < 4 && N * sizeof(T) >= 12) {
        if (count == N) {
          return wide_access<value_type, N>::load_shifted(&element(at));
        }
      }
    }
#endif
    pack<value_type, N> fetched;
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      if (k < count) {
        fetched.set(k, element(at + k));
      }
    }
    return fetched;
  }

  template <class Raw> [[nodiscard]] SLUICE_DEVICE value_type evaluate(const Raw& raw) const {
    if constexpr (!by_address) {
      return raw;
    } else {
      return *raw;
    }
  }

  template <int N, class At> SLUICE_DEVICE void store(At at, const pack<value_type, N>& values, int count) const {
#if SLUICE_HAS_KERNELS
    if constexpr (is_wide<N>) {
      if (count == N && is_aligned<N>(at)) {
        wide_access<value_type, N>::store(&element(at), values);
        return;
      }
      if constexpr (alignof(T) < 4 && N * sizeof(T) >= 12) {
        if (count == N) {
          wide_access<value_type, N>::store_shifted(&element(at), values);
          return;
        }
      }
    }
#endif
    store_each(*this, values, count, [&](int k) { return at + k; });
  }

private:
  Memory memory_;
};

template <class V> inline constexpr bool is_memory_view = false;
template <class Memory> inline constexpr bool is_memory_view<memory_view<Memory>> = true;

/// Whether it is rows of adjacent `T`s in memory, which may be written as bytes.
template <class V, class T>
concept rows_of = std::same_as<V, memory_view<span<T>>> || std::same_as<V, memory_view<pitched_view<T>>>;

template <class V, int N>
concept loads_wide = is_memory_view<V> && V::template is_wide<N>;

} // namespace SLUICE_NAMESPACE::detail
