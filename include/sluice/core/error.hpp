// The exceptions that sluice throws. Both builds share them.
#pragma once

#include <sluice/core/config.hpp>

#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sluice {

/// The base of everything sluice throws.
class error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Lengths, shapes or bounds that do not fit together.
class shape_error : public error {
public:
  using error::error;
};

/// An allocation failed, or its size in bytes does not fit in a `std::size_t`.
class out_of_memory : public error {
public:
  out_of_memory(const std::string& message, std::size_t bytes) : error(message), bytes_(bytes) {}

  /// The bytes asked for; `SIZE_MAX` when they cannot be counted.
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

private:
  std::size_t bytes_;
};

/// A CUDA call or a kernel failed.
class cuda_error : public error {
public:
  cuda_error(const std::string& message, int code) : error(message), code_(code) {}

  /// The `cudaError_t`.
  [[nodiscard]] int code() const noexcept { return code_; }

private:
  int code_;
};

} // namespace sluice

namespace SLUICE_NAMESPACE::detail {

// These are in the library, so that no program spends time compiling the text of its errors.
std::string to_text(std::string_view words);
std::string to_decimal(std::uint64_t bits, bool is_signed);
std::string join_message(const char* who, std::initializer_list<std::string> parts);

template <std::integral Number> std::string to_text(Number number) {
  return to_decimal(static_cast<std::uint64_t>(number), std::is_signed_v<Number>);
}

/// "sluice::who: " and then the parts.
template <class... Parts> std::string message(const char* who, const Parts&... parts) {
  return join_message(who, {to_text(parts)...});
}

/// Throws a `shape_error`. Device code cannot throw, so there it stops the kernel.
template <class... Parts>
[[noreturn]] SLUICE_FN void bad_shape([[maybe_unused]] const char* who, [[maybe_unused]] Parts... parts) {
#ifdef __CUDA_ARCH__
  __trap();
  __builtin_unreachable();
#else
  throw shape_error(message(who, parts...));
#endif
}

/// Fails a `static_assert` only when its template is instantiated.
template <class...> inline constexpr bool never = false;

} // namespace SLUICE_NAMESPACE::detail
