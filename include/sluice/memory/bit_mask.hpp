// An array of bools in device memory, one bit each.
#pragma once

#include <sluice/memory/bit_span.hpp>
#include <sluice/memory/device_vector.hpp>

namespace SLUICE_NAMESPACE {

/// It owns the words of a `bit_span`. The unused bits of the last word are zero.
/// Each constructor also takes a policy first, to run on its stream.
class bit_mask {
  static constexpr const char* name = "bit_mask";
  static constexpr std::size_t word_bits = detail::word_bits;

public:
  using is_device_range = void;
  using is_bit_range = void;
  using value_type = bool;
  using size_type = std::size_t;

  bit_mask() = default;
  explicit bit_mask(size_type size, bool value = false) : bit_mask(detail::no_policy{}, size, value) {}
  bit_mask(std::initializer_list<bool> values) : bit_mask(detail::no_policy{}, values) {}
  template <host_range R> explicit bit_mask(R&& values) : bit_mask(detail::no_policy{}, values) {}

  template <execution_policy P> bit_mask(P policy, size_type size, bool value = false) : size_(size) {
    const detail::call running(name, policy);
    words_ = device_vector<std::uint32_t>(running, words_for(size));
    running.set_bytes(data(), value ? 0xFF : 0, words_.size() * sizeof(std::uint32_t));
    if (const auto used = static_cast<index_t>(size % word_bits); value && used != 0) {
      detail::upload(running, data() + words_.size() - 1, detail::low_bits(used));
    }
    running.settle();
  }

  template <execution_policy P, host_range R> bit_mask(P policy, R&& values) {
    std::vector<std::uint32_t> packed;
    for (const auto& value : values) {
      packed.resize(words_for(size_ + 1));
      packed.back() |= static_cast<bool>(value) ? 1U << (size_ % word_bits) : 0;
      ++size_;
    }
    words_ = device_vector<std::uint32_t>(policy, packed);
  }

  /// For algorithms, which make their results within a call that is already running.
  bit_mask(const detail::call& running, size_type size) : words_(running, words_for(size)), size_(size) {}

  bit_mask(const bit_mask&) = default;
  bit_mask(bit_mask&& other) noexcept { swap(other); }
  bit_mask& operator=(const bit_mask&) = default; // It keeps its storage, as a `device_vector` does.
  bit_mask& operator=(bit_mask&& other) noexcept {
    bit_mask(std::move(other)).swap(*this);
    return *this;
  }
  bit_mask& operator=(std::initializer_list<bool> values) {
    const bit_mask other(values);
    values.size() == 0 ? * this = bit_mask() : * this = other; // `= {}` gives the memory back.
    return *this;
  }
  ~bit_mask() = default;

  void swap(bit_mask& other) noexcept {
    words_.swap(other.words_);
    std::swap(size_, other.size_);
  }

  [[nodiscard]] size_type size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::uint32_t* data() { return words_.data(); }
  [[nodiscard]] const std::uint32_t* data() const { return words_.data(); }
  [[nodiscard]] span<std::uint32_t> words() { return words_; }
  [[nodiscard]] span<const std::uint32_t> words() const { return words_; }

  [[nodiscard]] bit_span view() { return {data(), size_}; }
  [[nodiscard]] const_bit_span view() const { return {data(), size_}; }
  operator bit_span() & { return view(); }
  operator const_bit_span() const& { return view(); }

  /// From the host each access is a copy. It throws `shape_error` past the end.
  bit_span::reference operator[](size_type i) { return view()[checked(i)]; }
  bool operator[](size_type i) const { return view()[checked(i)]; }

  /// Compares on the host.
  friend bool operator==(const bit_mask& a, const bit_mask& b) { return a.size_ == b.size_ && a.words_ == b.words_; }

private:
  static size_type words_for(size_type size) { return (size / word_bits) + (size % word_bits == 0 ? 0 : 1); }

  [[nodiscard]] size_type checked(size_type i) const {
    if (i >= size_) {
      detail::bad_shape(name, "there is no element ", i, " among ", size_);
    }
    return i;
  }

  device_vector<std::uint32_t> words_;
  size_type size_ = 0;
};

} // namespace SLUICE_NAMESPACE
