# These start the program itself, through POSIX.
if(TARGET holosum AND UNIX)
  find_package(nlohmann_json REQUIRED)
  holosum_add_tests(cli)
  add_dependencies(cli_tests holosum)
  target_link_libraries(cli_tests PRIVATE nlohmann_json::nlohmann_json)
  target_compile_definitions(cli_tests PRIVATE HOLOSUM_PROGRAM_DIR="$<TARGET_FILE_DIR:holosum>")
endif()
