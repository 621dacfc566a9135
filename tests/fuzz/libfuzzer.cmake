# The whole of a build with TYNDALL_FUZZ: the readers, compiled by clang against GCC's standard library.
find_package(fmt REQUIRED)
execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND g++ -print-file-name=libstdc++.so OUTPUT_VARIABLE runtime COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc PARENT_PATH gcc_folder)
cmake_path(GET runtime PARENT_PATH runtime_folder)

set(options "--gcc-install-dir=${gcc_folder}" -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(${options} -fsanitize=fuzzer-no-link)
add_link_options(${options})

foreach(folder src src/shadows src/io src/io/edit)
  add_subdirectory(${folder} EXCLUDE_FROM_ALL)
endforeach()

# No reader renders, so the core is just its parameters, and calls to the rest are left unresolved.
file(GLOB parameters src/scene/*.cpp)
set_property(TARGET tyndall_core PROPERTY SOURCES ${parameters})

add_executable(tyndall_fuzz tests/fuzz/libfuzzer.cpp tests/fuzz/readers.cpp)
target_link_directories(tyndall_fuzz PRIVATE "${runtime_folder}")
target_link_libraries(tyndall_fuzz PRIVATE tyndall_edit fmt::fmt)
target_link_options(tyndall_fuzz PRIVATE -fsanitize=fuzzer -no-pie LINKER:--unresolved-symbols=ignore-in-object-files)
# One folder down, as the command is, to find the modules.
set_target_properties(tyndall_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
