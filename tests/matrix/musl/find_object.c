// Debian built GCC's unwinder for glibc, which it asks where an address's unwinding tables are.
// This answers the same question from musl's list of loaded objects.

#define _GNU_SOURCE
#include <link.h>
#include <stddef.h>
#include <stdint.h>

// The start of glibc's struct dl_find_object. The unwinder reads only the last of these fields.
struct found_object {
  unsigned long long flags;
  void* map_start;
  void* map_end;
  void* link_map;
  void* unwinding_tables;
};

struct search {
  uintptr_t address;
  void* unwinding_tables;
};

static int holds_address(struct dl_phdr_info* object, size_t size, void* argument) {
  (void)size;
  struct search* search = argument;
  int holds = 0;
  search->unwinding_tables = NULL;
  for (int index = 0; index < object->dlpi_phnum; ++index) {
    const ElfW(Phdr)* segment = &object->dlpi_phdr[index];
    const uintptr_t start = object->dlpi_addr + segment->p_vaddr;
    holds |= segment->p_type == PT_LOAD && search->address - start < segment->p_memsz;
    if (segment->p_type == PT_GNU_EH_FRAME) {
      search->unwinding_tables = (void*)start;
    }
  }
  return holds;
}

__attribute__((visibility("hidden"))) int _dl_find_object(void* address,
                                                          struct found_object* found) {
  struct search search = {(uintptr_t)address, NULL};
  if (dl_iterate_phdr(holds_address, &search) == 0) {
    return -1;
  }
  found->unwinding_tables = search.unwinding_tables;
  return 0;
}
