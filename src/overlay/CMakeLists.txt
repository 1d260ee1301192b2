farside_layer(overlay USES base EXCLUDE "^(supervisor|tree)/")

file(GLOB sources CONFIGURE_DEPENDS supervisor/*.c tree/*.c)
add_executable(farside-overlay ${sources})
farside_source_settings(farside-overlay)
target_link_libraries(farside-overlay PRIVATE farside_overlay)
set_target_properties(farside-overlay PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${FARSIDE_LIB_DIR})
install(TARGETS farside-overlay DESTINATION ${FARSIDE_LIB_DIR})
