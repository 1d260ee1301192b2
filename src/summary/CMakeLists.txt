farside_layer(summary USES rank LIBRARIES PkgConfig::JSON)

# The assembler embeds the report's style and scripts.
file(GLOB page_parts report/*.css report/*.js)
set_source_files_properties(report/page.c PROPERTIES OBJECT_DEPENDS "${page_parts}"
                            COMPILE_OPTIONS "-fno-lto;-Wa,-I${CMAKE_CURRENT_SOURCE_DIR}/report")
