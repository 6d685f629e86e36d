add_executable(empty empty.c)
add_executable(peak_memory peak_memory.c)
add_executable(bare_nvml bare_nvml.c)
target_link_libraries(bare_nvml PRIVATE internal)
set_target_properties(empty peak_memory bare_nvml PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
