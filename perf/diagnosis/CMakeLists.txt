add_executable(diagnosis faulty.cpp forks.cpp healthy.cpp held_out.cpp load.cpp main.cpp
  ../works/kernels.cpp)
tine_strict(diagnosis)
target_include_directories(diagnosis PRIVATE .. ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(diagnosis PRIVATE tine::tine absl::flags absl::flags_parse absl::str_format)
