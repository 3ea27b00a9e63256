// Loads the plugin named by its argument, uses it and unloads it, again and again.

#include <array>
#include <cstddef>
#include <cstdio>
#include <cstdlib>

#include <dlfcn.h>

#include "../../support/toolchain.hpp"
#include "../plugin/plugin.hpp"

int main(int /*argc*/, char** argv) {
  const char* const path = argv[1];
  for (int round = 0; round < 1000; ++round) {
    {
      const tine::test::loaded_plugin plugin(path);
      const std::array ways{plugin->double_by_async, plugin->double_by_submit,
                            plugin->double_by_join, plugin->double_by_post};
      if (ways[static_cast<std::size_t>(round) % ways.size()](round) != 2 * round) {
        std::fprintf(stderr, "wrong result in round %d\n", round);
        return EXIT_FAILURE;
      }
    }
    // musl never unloads a library.
    if (tine::test::has_glibc && dlopen(path, RTLD_NOW | RTLD_NOLOAD) != nullptr) {
      std::fprintf(stderr, "the plugin stayed loaded in round %d\n", round);
      return EXIT_FAILURE;
    }
  }
  std::fputs("every round was clean\n", stderr);
}
