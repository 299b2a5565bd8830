add_library(holosum_mpi MODULE messenger.cpp)
target_include_directories(holosum_mpi PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(holosum_mpi PRIVATE MPI::MPI_C)
target_compile_definitions(holosum_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
set_target_properties(holosum_mpi PROPERTIES
  PREFIX "" OUTPUT_NAME holosum-mpi LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(holosum holosum_mpi)
