// The elements whose key is in an index, each with its position there.
#pragma once

#include <sluice/detail/functions.hpp>
#include <sluice/detail/views/first_positions.hpp>
#include <sluice/detail/views/present.hpp>
#include <sluice/views/transform.hpp>

namespace SLUICE_NAMESPACE {

/// What device code has of a `hash_index`.
template <detail::hashable Key> class hash_index_view {
public:
  explicit hash_index_view(detail::first_positions<Key> positions) : positions_(positions) {}

  /// The first position of a key that equals `key`, or -1. It may be of another type.
  template <detail::hashable Asked = Key>
  [[nodiscard]] SLUICE_FN index_t find([[maybe_unused]] const Asked& key) const {
#if SLUICE_COMPILES_FOR_GPU && !defined(__CUDA_ARCH__)
    throw error("sluice: a hash_index is searched in device code only; on the host, use sl::views::lookup");
#else
    return detail::has_equal<Key>(key) ? positions_.find(detail::convert<Key>(key)) : -1;
#endif
  }

private:
  detail::first_positions<Key> positions_;
};

} // namespace SLUICE_NAMESPACE

namespace SLUICE_NAMESPACE::detail {

template <class Key> struct owned_index {
  hash_index_view<Key> view;
  shared_owner memory;
};

template <class Index>
concept any_hash_index = requires(const Index& index) { with_its_memory(index); };

template <class T, class Key, class KeyOf> struct with_position_of_key : whole_element {
  using match = cuda::std::tuple<T, index_t>;

  owned_index<Key> index;
  mutable KeyOf key_of;

  SLUICE_DEVICE optional<match> operator()(const T& element) const {
    const index_t position = index.view.find(call_on(key_of, element));
    return position < 0 ? nullopt : optional<match>(match(element, position));
  }
};

struct index_lookup_fn {
  static constexpr step_traits traits{.name = "lookup", .kind = step_kind::lazy, .lifts = lifting::element_wise};
  template <class Index = void, class... KeyOf>
  static constexpr bool takes = any_hash_index<Index> && optional_function<KeyOf...>;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <device_range R, any_hash_index Index, function_of<R> KeyOf = as_is>
  static auto view(R&& range, const Index& index, KeyOf key_of = {}) {
    using find = with_position_of_key<element_t<R>, typename Index::key_type, KeyOf>;
    return present_view(
        transform_view(as_view(std::forward<R>(range)), find{{}, with_its_memory(index), std::move(key_of)}));
  }

  SLUICE_USAGE("rows | sl::views::lookup(index, key), with an sl::hash_index and a key that takes the elements")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `rows | lookup(index, key)` yields a tuple of the element and the first position of `key(element)` in a
/// `hash_index`, for each element whose key is there. It is a `filtered_range`, and keeps the index alive. Without
/// `key`, the elements are the keys.
inline constexpr detail::algorithm<detail::index_lookup_fn> lookup{};

} // namespace SLUICE_NAMESPACE::views
