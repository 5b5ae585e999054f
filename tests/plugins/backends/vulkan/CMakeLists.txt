add_library(test_lavapipe INTERFACE)
target_compile_definitions(test_lavapipe INTERFACE LAVAPIPE_ROOT="${PROJECT_SOURCE_DIR}/build/lavapipe")
