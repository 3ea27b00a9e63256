#pragma once

#include <cstdint>

namespace tine::detail {

/// The lowest number above zero that nobody has. Throws std::length_error if all are taken.
std::uint32_t take_thread_number();

/// What was done under the number comes before what its next holder does. Zero is ignored.
void give_thread_number_back(std::uint32_t number) noexcept;

}  // namespace tine::detail
