// The iterator of every lazy view.
#pragma once

#include <sluice/detail/views/slice.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Holds a copy of its view, so it may be passed to a kernel. Dereference it in device code only.
template <class V> class view_iterator : public random_access_operators<view_iterator<V>> {
  using flat_view = decltype(flat(std::declval<V>()));

public:
  using value_type = typename V::value_type;
  using reference = typename V::reference;
  using pointer = void;

  view_iterator() = default;
  view_iterator(const V& view, index_t position) : view_(flat(view)), position_(position) {}
  view_iterator(const view_iterator&) = default;
  ~view_iterator() = default;

  /// By construction, because a lambda in the view cannot be assigned.
  SLUICE_FN view_iterator& operator=(const view_iterator& other) {
    if (this != &other) {
      this->~view_iterator();
      ::new (this) view_iterator(other);
    }
    return *this;
  }

  [[nodiscard]] SLUICE_FN index_t position() const { return position_; }
  SLUICE_FN reference operator*() const { return (*view_)[position_]; }
  SLUICE_FN reference operator[](index_t n) const { return (*view_)[position_ + n]; }

  SLUICE_FN view_iterator& operator+=(index_t n) {
    position_ += n;
    return *this;
  }

  /// The `count` elements from here on, or all that are left, as a view that the kernels can take.
  [[nodiscard]] auto next(index_t count) const {
    return slice(*view_, position_, std::min(count, view_->extent() - position_));
  }

private:
  optional<flat_view> view_;
  index_t position_ = 0;
};

} // namespace SLUICE_NAMESPACE::detail
