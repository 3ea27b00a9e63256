add_executable(call_shapes main.cpp ../harness/harness.cpp ../harness/process.cpp)
tine_strict(call_shapes)
target_include_directories(call_shapes PRIVATE ..)
target_link_libraries(call_shapes PRIVATE
  tine::tine absl::flags absl::flags_parse absl::str_format absl::strings)
