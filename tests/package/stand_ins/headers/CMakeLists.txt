# Stands for a parent's own spdlog, on its own fmt, and its own nlohmann-json.
foreach(library IN ITEMS fmt spdlog nlohmann_json)
  add_library(${library} INTERFACE)
  add_library(${library}::${library} ALIAS ${library})
  target_include_directories(${library} INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/parents_${library})
endforeach()
target_link_libraries(spdlog INTERFACE fmt::fmt)
target_compile_definitions(spdlog INTERFACE SPDLOG_FMT_EXTERNAL)
