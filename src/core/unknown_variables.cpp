#include "core/unknown_variables.hpp"

namespace tine::detail {

void warn_of_misspelt_variables() noexcept {}

}  // namespace tine::detail
