# The checks of a user's sanitizers and Valgrind, on a tine that is not instrumented. Each must pass
# a correct program, and still report a faulty one. check.sh sources this file.

unset ASAN_OPTIONS LSAN_OPTIONS TSAN_OPTIONS

# The expected reports name no functions: that is slow, and Clang's symbolizer may be missing.
unnamed=(env {A,L,T}SAN_OPTIONS=symbolize=0)

# Without fair scheduling, a thread that waits by yielding can keep the others from running.
valgrind=(valgrind --quiet --error-exitcode=1 --fair-sched=yes --leak-check=full
  --errors-for-leak-kinds=definite,indirect,possible)

check_thread_sanitizer() {
  expect_to_work correct -std=c++20 -fsanitize=thread
  build faulty -std=c++17 -fsanitize=thread
  for linkage in shared static; do
    for fault in race_of_tasks race_in_a_join; do
      expect_report 'Previous write of size 4' \
        "${launcher[@]}" "${unnamed[@]}" ./faulty.$linkage $fault
    done
  done
}

expect_leaks_to_be_found_by() {
  expect_to_work correct -std=c++17 "$1"
  build faulty -std=c++17 "$1"
  for linkage in shared static; do
    expect_report 'Direct leak of .* in (9[0-9]|100) object' \
      "${launcher[@]}" "${unnamed[@]}" ./faulty.$linkage leak
  done
}

check_address_sanitizer() {
  expect_leaks_to_be_found_by -fsanitize=address
}

check_leak_sanitizer() {
  expect_leaks_to_be_found_by -fsanitize=leak
}

check_valgrind() {
  launcher+=("${valgrind[@]}")
  expect_to_work correct -std=c++17
  build faulty -std=c++17
  expect_report 'by .*leak_an_int' "${launcher[@]}" ./faulty.shared leak
}
