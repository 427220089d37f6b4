# The firmware, which takes none of the settings that need an operating system.
set_source_files_properties(start.S PROPERTIES LANGUAGE C COMPILE_OPTIONS -xassembler-with-cpp)
add_executable(bochs_firmware start.S machine.cc)
target_compile_options(bochs_firmware PRIVATE -Wall -Wextra $<$<BOOL:${NOMEN_WERROR}>:-Werror>
  -Os -ffreestanding -fno-exceptions -fno-stack-protector -mgeneral-regs-only)
set(layout "${CMAKE_CURRENT_SOURCE_DIR}/firmware.ld")
target_link_options(bochs_firmware PRIVATE -nostdlib -static -T ${layout} LINKER:--build-id=none)
set_target_properties(bochs_firmware PROPERTIES
  POSITION_INDEPENDENT_CODE OFF LINK_DEPENDS ${layout})

# The objects of compare_kernels and of the shipped core, with static copies of their libraries.
add_executable(compare_kernels_static $<TARGET_OBJECTS:kernel_comparison>)
target_link_libraries(compare_kernels_static PRIVATE
  $<TARGET_FILE:nomen_core> crypto idn2 unistring)
target_link_options(compare_kernels_static PRIVATE -static LINKER:--gc-sections,--strip-debug)
set_target_properties(compare_kernels_static PROPERTIES POSITION_INDEPENDENT_CODE OFF)
add_dependencies(compare_kernels_static nomen_core)
