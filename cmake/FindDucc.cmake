# Defines Ducc::Ducc, the headers of ducc's Fourier transforms. They are fetched if the system has none.
find_path(Ducc_INCLUDE_DIR ducc0/fft/fft1d_impl.h PATH_SUFFIXES ducc)
if(NOT Ducc_INCLUDE_DIR AND CMAKE_HOST_UNIX)
  find_program(Ducc_PYTHON python3 REQUIRED NO_CMAKE_FIND_ROOT_PATH)
  execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/fetch-ducc ${PROJECT_BINARY_DIR}/fetched ${Ducc_PYTHON})
  find_path(Ducc_INCLUDE_DIR ducc0/fft/fft1d_impl.h PATHS ${PROJECT_BINARY_DIR}/fetched/ducc NO_CMAKE_FIND_ROOT_PATH)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/FoundHeaders.cmake)
