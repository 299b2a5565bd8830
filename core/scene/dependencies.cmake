find_package(glm REQUIRED)
# Public, since the CUDA back end compiles this folder's templates too.
target_link_libraries(core_scene PUBLIC $<BUILD_INTERFACE:glm::glm-header-only>)
