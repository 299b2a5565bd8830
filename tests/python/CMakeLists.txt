# A sanitizer's runtime cannot be loaded into an interpreter that was started without it.
if(TARGET holosum_python AND NOT HOLOSUM_SANITIZE)
  set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_BINARY_DIR}/peers)
  if(TARGET holosum)
    list(APPEND environment HOLOSUM_PROGRAM=$<TARGET_FILE:holosum>)
  endif()
  file(GLOB files CONFIGURE_DEPENDS test_*.py)
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    add_test(NAME Python.${name} COMMAND Python::Interpreter -m pytest -q ${file})
    set_tests_properties(Python.${name} PROPERTIES ENVIRONMENT "${environment}"
                                                   SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
  endforeach()
endif()
