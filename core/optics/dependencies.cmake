find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
find_library(FFTW_FLOAT_LIBRARY fftw3f REQUIRED)
target_include_directories(core_optics SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
target_link_libraries(core_optics PRIVATE ${FFTW_FLOAT_LIBRARY})
