#pragma once

#include <memory>
#include <new>
#include <utility>

#include <tine/detail/requirements.hpp>

namespace tine::detail {

/// Room for a T whose owner says when it lives. Costs no store while it is empty.
template <class T>
class manual_lifetime {
 public:
  manual_lifetime() noexcept {}  // NOLINT(modernize-use-equals-default): that would be deleted
  ~manual_lifetime() {}          // NOLINT(modernize-use-equals-default): that would be deleted
  manual_lifetime(const manual_lifetime&) = delete;
  manual_lifetime& operator=(const manual_lifetime&) = delete;

  template <class... Args>
  void construct(Args&&... args) {
    ::new (static_cast<void*>(std::addressof(value_))) T(std::forward<Args>(args)...);
  }
  void destroy() noexcept { value_.~T(); }
  T& get() noexcept { return value_; }

 private:
  union {
    T value_;  // NOLINT(readability-identifier-naming): private, as its union is
  };
};

}  // namespace tine::detail
