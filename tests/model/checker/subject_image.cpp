#include "checker/subject_image.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <absl/strings/str_cat.h>

namespace tine::model {
namespace {

dl_phdr_info find_library(void (*function)()) {
  Dl_info symbol{};
  dladdr(reinterpret_cast<void*>(function), &symbol);
  dl_phdr_info found{};
  found.dlpi_addr = reinterpret_cast<std::uintptr_t>(symbol.dli_fbase);
  dl_iterate_phdr(
      [](dl_phdr_info* candidate, std::size_t /*size*/, void* argument) {
        auto& wanted = *static_cast<dl_phdr_info*>(argument);
        if (candidate->dlpi_addr == wanted.dlpi_addr) {
          wanted = *candidate;
        }
        return 0;
      },
      &found);
  if (found.dlpi_tls_data == nullptr) {
    throw std::runtime_error("cannot find the thread-local variables of the code under test");
  }
  return found;
}

}  // namespace

subject_image::subject_image(void (*function)()) {
  const dl_phdr_info library = find_library(function);
  base_ = library.dlpi_addr;
  std::size_t writable_from = 0;
  for (const ElfW(Phdr) & segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    const std::size_t end = segment.p_vaddr + segment.p_memsz;
    if (segment.p_type == PT_LOAD) {  // The last one is the writable one.
      writable_from = std::max<std::size_t>(writable_from, segment.p_vaddr);
      size_ = end;
    } else if (segment.p_type == PT_GNU_RELRO) {
      writable_from = std::max(writable_from, end);
    } else if (segment.p_type == PT_TLS) {
      thread_variables_ = {static_cast<std::byte*>(library.dlpi_tls_data), segment.p_memsz};
    }
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives a number
  statics_ = {reinterpret_cast<std::byte*>(base_ + writable_from), size_ - writable_from};
  initial_statics_.assign(statics_.begin(), statics_.end());
  initial_thread_variables_.assign(thread_variables_.begin(), thread_variables_.end());
}

void subject_image::reset_statics() const {
  std::copy(initial_statics_.begin(), initial_statics_.end(), statics_.begin());
}

void subject_image::make_fresh(thread_state& state) const {
  state.variables = initial_thread_variables_;
  state.exceptions = {};
}

void subject_image::swap_threads(thread_state& leaving, const thread_state& entering) const {
  leaving.variables.assign(thread_variables_.begin(), thread_variables_.end());
  std::copy(entering.variables.begin(), entering.variables.end(), thread_variables_.begin());
  void* exceptions = abi::__cxa_get_globals();
  std::memcpy(static_cast<void*>(&leaving.exceptions), exceptions, sizeof(leaving.exceptions));
  std::memcpy(exceptions, &entering.exceptions, sizeof(entering.exceptions));
}

std::string subject_image::describe(const void* caller) const {
  return holds(caller)
             ? absl::StrCat("0x", absl::Hex(reinterpret_cast<std::uintptr_t>(caller) - base_ - 1))
             : "another library";
}

}  // namespace tine::model
