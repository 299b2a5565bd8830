# These start the program itself, through POSIX.
if(TARGET holosum AND UNIX)
  find_package(nlohmann_json REQUIRED)
  holosum_add_tests(cli)
  add_dependencies(cli_tests holosum)
  target_link_libraries(cli_tests PRIVATE nlohmann_json::nlohmann_json)
  target_compile_definitions(cli_tests PRIVATE HOLOSUM_PROGRAM_DIR="$<TARGET_FILE_DIR:holosum>")

  # The tests' launcher options are Open MPI's.
  get_filename_component(mpi_folder "${MPIEXEC_EXECUTABLE}" DIRECTORY)
  set(mpiexec "")
  if(TARGET holosum_mpi AND EXISTS ${mpi_folder}/ompi_info)
    set(mpiexec ${MPIEXEC_EXECUTABLE})
  endif()
  set_source_files_properties(large_test.cpp PROPERTIES COMPILE_DEFINITIONS HOLOSUM_MPIEXEC="${mpiexec}")
endif()
