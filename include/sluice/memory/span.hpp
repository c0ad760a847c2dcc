// Non-owning, one-dimensional views of device memory.
#pragma once

#include <sluice/detail/checked.hpp>
#include <sluice/detail/memory/conversions.hpp>
#include <sluice/detail/memory/device_iterator.hpp>

namespace SLUICE_NAMESPACE {
namespace detail {

/// `pointer` moved by some bytes. A pitch need not be a multiple of the element's size.
template <class T> SLUICE_FN T* advance_bytes(T* pointer, index_t bytes) {
  using byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return reinterpret_cast<T*>(reinterpret_cast<byte*>(pointer) + bytes);
}

} // namespace detail

/// Adjacent elements in device memory. Cheap to copy: capture it in a lambda or pass it to a kernel.
template <class T> class span {
public:
  using is_device_range = void;
  using value_type = std::remove_const_t<T>;
  using iterator = detail::device_iterator<T>;

  span() = default;
  SLUICE_FN span(T* data, std::size_t size) : data_(data), size_(size) { detail::checked_length("span", size); }

  template <detail::adds_const_at_most<T> U> SLUICE_FN span(span<U> other) : span(other.data(), other.size()) {}

  /// From CCCL's views of device memory. Throws `shape_error` unless an `mdspan`'s elements are adjacent.
  template <detail::adds_const_at_most<T> U, std::size_t Extent>
  SLUICE_FN span(cuda::std::span<U, Extent> other) : span(other.data(), other.size()) {}
  template <detail::mdspan_to<T, 1> M>
  SLUICE_FN span(const M& other) : span(detail::adjacent_data("span", other), other.size()) {}

  template <class U>
    requires detail::adds_const_at_most<T, U>
  SLUICE_FN operator cuda::std::span<U>() const {
    return {data_, size_};
  }
  template <detail::mdspan_from<T, 1> M> operator M() const {
    return detail::make_mdspan<M>("span", data_, {static_cast<index_t>(size_)}, {1});
  }

  [[nodiscard]] SLUICE_FN T* data() const { return data_; }
  [[nodiscard]] SLUICE_FN std::size_t size() const { return size_; }
  [[nodiscard]] SLUICE_FN bool empty() const { return size_ == 0; }
  [[nodiscard]] SLUICE_FN iterator begin() const { return iterator(data_); }
  [[nodiscard]] SLUICE_FN iterator end() const { return iterator(data_ + size_); }
  [[nodiscard]] SLUICE_FN span view() const { return *this; }

  /// For device code. From the host, use `begin()[i]`.
  template <std::integral Index> SLUICE_FN T& operator[](Index i) const {
    SLUICE_CHECK_INDEX(span, i, size_);
    return data_[i];
  }

  /// Throws `shape_error` if the part does not lie within this span.
  [[nodiscard]] SLUICE_FN span subspan(std::size_t offset, std::size_t count) const {
    detail::check_within("subspan", "elements", offset, count, size_);
    return {data_ + offset, count};
  }
  [[nodiscard]] SLUICE_FN span subspan(std::size_t offset) const {
    return subspan(offset, offset < size_ ? size_ - offset : 0);
  }

private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

template <class T, std::size_t Extent> span(cuda::std::span<T, Extent>) -> span<T>;
template <detail::strided_mdspan M> span(M) -> span<typename M::element_type>;

/// Elements a fixed number of bytes apart: a column of a matrix.
template <class T> class strided_span {
public:
  using is_device_range = void;
  using value_type = std::remove_const_t<T>;

  strided_span() = default;
  SLUICE_FN strided_span(T* data, std::size_t size, std::size_t stride_bytes)
      : data_(data), size_(size), stride_(stride_bytes) {}

  template <detail::adds_const_at_most<T> U>
  SLUICE_FN strided_span(strided_span<U> other) : strided_span(other.data(), other.size(), other.stride()) {}

  template <detail::mdspan_from<T, 1> M> operator M() const {
    return detail::make_mdspan<M>("col", data_, {static_cast<index_t>(size_)},
                                  {detail::stride_in_elements<T>("col", stride_)});
  }

  [[nodiscard]] SLUICE_FN T* data() const { return data_; }
  [[nodiscard]] SLUICE_FN std::size_t size() const { return size_; }
  [[nodiscard]] SLUICE_FN bool empty() const { return size_ == 0; }
  [[nodiscard]] SLUICE_FN std::size_t stride() const { return stride_; }
  [[nodiscard]] SLUICE_FN strided_span view() const { return *this; }

  /// For device code.
  template <std::integral Index> SLUICE_FN T& operator[](Index i) const {
    SLUICE_CHECK_INDEX(span, i, size_);
    return *detail::advance_bytes(data_, static_cast<index_t>(i) * static_cast<index_t>(stride_));
  }

private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t stride_ = 0;
};

} // namespace SLUICE_NAMESPACE
