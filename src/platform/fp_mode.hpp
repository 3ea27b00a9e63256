#pragma once

// Reads and sets the floating-point controls in the processor's own registers. Each task pays for
// two readings, and fegetenv would store the x87's whole environment each time.

#include <algorithm>
#include <array>
#include <cfenv>
#include <cstdint>

#include <tine/detail/fp_mode.hpp>

namespace tine::detail::platform {

#if defined(__x86_64__)

// From the lowest bit: the 10 controls of MXCSR, and for long double the x87's 6 trap masks and
// its 4 bits of precision and rounding.
inline fp_mode read_fp_mode() noexcept {
  std::uint16_t x87 = 0;
  asm volatile("fnstcw %0" : "=m"(x87));
  return fp_mode{(__builtin_ia32_stmxcsr() >> 6 & 0x3ffU) | (x87 & 0x3fU) << 10 |
                 (x87 & 0xf00U) << 8};
}

inline void write_fp_mode(fp_mode mode) noexcept {
  constexpr std::uint32_t raised_flags = 0x3f;
  constexpr std::uint32_t all_traps_masked = 0x3f;
  const auto bits = static_cast<std::uint32_t>(mode);
  const std::uint32_t x87_masks = bits >> 10 & 0x3f;
  const auto x87 = static_cast<std::uint16_t>(x87_masks | (bits >> 8 & 0xf00));
  __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & raised_flags) | (bits & 0x3ff) << 6);
  if (x87_masks != all_traps_masked) {
    asm volatile("fnclex");  // The x87 would trap for a flag that earlier work has raised.
  }
  asm volatile("fldcw %0" : : "m"(x87));
}

#elif defined(__aarch64__)

// Bits 0 to 2, 8 to 15 and 19 to 26 of FPCR. The others are unused.
inline fp_mode read_fp_mode() noexcept {
  std::uint64_t fpcr = 0;
  asm volatile("mrs %0, fpcr" : "=r"(fpcr));
  return fp_mode{
      static_cast<std::uint32_t>((fpcr & 7) | (fpcr >> 8 & 0xff) << 3 | (fpcr >> 19 & 0xff) << 11)};
}

inline void write_fp_mode(fp_mode mode) noexcept {
  const auto bits = static_cast<std::uint64_t>(mode);
  asm volatile("msr fpcr, %0" : : "r"((bits & 7) | (bits >> 3 & 0xff) << 8 | bits >> 11 << 19));
}

#else

// Only the rounding, by its place in this list.
inline constexpr std::array roundings{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

inline fp_mode read_fp_mode() noexcept {
  const auto* found = std::ranges::find(roundings, std::fegetround());
  return fp_mode{static_cast<std::uint32_t>(found - roundings.begin())};
}

inline void write_fp_mode(fp_mode mode) noexcept {
  std::fesetround(roundings[static_cast<std::uint32_t>(mode) % roundings.size()]);
}

#endif

/// Returns the mode that it replaces.
inline fp_mode exchange_fp_mode(fp_mode wanted) noexcept {
  const fp_mode before = read_fp_mode();
  if (TINE_UNLIKELY(before != wanted)) {
    write_fp_mode(wanted);
  }
  return before;
}

/// Sets this thread's mode while it lives, and then puts back the one that it found.
class fp_mode_scope {
 public:
  explicit fp_mode_scope(fp_mode wanted) noexcept : outer_(exchange_fp_mode(wanted)) {}
  ~fp_mode_scope() { exchange_fp_mode(outer_); }
  fp_mode_scope(const fp_mode_scope&) = delete;
  fp_mode_scope& operator=(const fp_mode_scope&) = delete;

 private:
  const fp_mode outer_;
};

}  // namespace tine::detail::platform
