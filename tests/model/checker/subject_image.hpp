#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tine::model {

/// The shared library that holds the code under test. Its static variables are put back before each
/// execution, so that none depends on an earlier one. Its thread-local ones are swapped at each
/// switch, since all its threads are run on one real thread.
class subject_image {
 public:
  /// What one thread would have to itself.
  struct thread_state {
    std::vector<std::byte> variables;
    /// The exceptions in flight, as the Itanium C++ ABI lays them out.
    struct {
      void* caught = nullptr;
      unsigned uncaught = 0;
    } exceptions;
  };

  /// Finds the library by the address of one of its functions.
  explicit subject_image(void (*function)());

  [[nodiscard]] std::span<const std::byte> statics() const noexcept { return statics_; }
  void reset_statics() const;

  void make_fresh(thread_state& state) const;
  void swap_threads(thread_state& leaving, const thread_state& entering) const;

  [[nodiscard]] bool holds(const void* address) const noexcept {
    return reinterpret_cast<std::uintptr_t>(address) - base_ < size_;
  }

  /// Such a variable has one address for all threads.
  [[nodiscard]] bool is_thread_local(const void* address) const noexcept {
    return reinterpret_cast<std::uintptr_t>(address) -
               reinterpret_cast<std::uintptr_t>(thread_variables_.data()) <
           thread_variables_.size();
  }

  /// The call that returns to `caller`, as addr2line takes it.
  [[nodiscard]] std::string describe(const void* caller) const;

 private:
  std::uintptr_t base_ = 0;
  std::size_t size_ = 0;
  std::span<std::byte> statics_;
  std::vector<std::byte> initial_statics_;
  std::span<std::byte> thread_variables_;
  std::vector<std::byte> initial_thread_variables_;
};

}  // namespace tine::model
