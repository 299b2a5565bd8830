find_package(CUDAToolkit 13 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu *.cpp)
add_library(holosum_cuda OBJECT ${sources})
set_target_properties(holosum_cuda PROPERTIES CUDA_STANDARD 20 CUDA_STANDARD_REQUIRED ON)
target_compile_options(holosum_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>")
target_compile_definitions(holosum_cuda PUBLIC HOLOSUM_WITH_CUDA)
target_link_libraries(holosum_cuda PUBLIC core_api CUDA::cudart_static
                      PRIVATE $<IF:$<PLATFORM_ID:Windows>,CUDA::cufft,${CMAKE_DL_LIBS}>)
