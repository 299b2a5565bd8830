# For pip, before project(): builds with the compilers and libraries of the conda environment that Python belongs to,
# whether or not that is activated, and from a venv on top of it too.
execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(sys.base_prefix, end='')" OUTPUT_VARIABLE prefix)
set(gnu ${prefix}/bin/x86_64-conda-linux-gnu)
if(EXISTS ${gnu}-g++)
  list(PREPEND CMAKE_PREFIX_PATH ${prefix})
  set(CMAKE_C_COMPILER ${gnu}-gcc CACHE FILEPATH "")
  set(CMAKE_CXX_COMPILER ${gnu}-g++ CACHE FILEPATH "")
  if(EXISTS ${prefix}/bin/nvcc)
    set(CMAKE_CUDA_COMPILER ${prefix}/bin/nvcc CACHE FILEPATH "")
    set(CMAKE_CUDA_HOST_COMPILER ${gnu}-g++ CACHE FILEPATH "")
  endif()
  # An activated environment's flags would give other machine code, and so other bytes, than the application's.
  foreach(flags CFLAGS CXXFLAGS CUDAFLAGS LDFLAGS)
    unset(ENV{${flags}})
  endforeach()
elseif(NOT DEFINED ENV{CMAKE_PREFIX_PATH})
  message(FATAL_ERROR "This Python lacks what holosum is compiled with: a C++20 compiler, CUDA 13 and the libraries of "
                      "environment.yml. Either install a wheel, which needs nothing but pip: \"./dev package\" makes "
                      "them in dist/. Or make and activate that conda environment, and run pip in it. If you have "
                      "those libraries elsewhere, name their folder in the variable CMAKE_PREFIX_PATH.")
endif()
