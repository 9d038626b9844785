install(TARGETS kernlathe-worker kernlathe-layer DESTINATION bin)
install(FILES debian/copyright DESTINATION . RENAME copyright.txt)

set(stage ${PROJECT_BINARY_DIR}/stage)
add_custom_target(installer
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${stage}
    COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${stage} --strip
    COMMAND makensis -V2 -WX -DVERSION=${PROJECT_VERSION} -DSTAGE=${stage}
            -DOUTPUT=${PROJECT_BINARY_DIR}/kernlathe-${PROJECT_VERSION}-windows-x64.exe ${CMAKE_CURRENT_LIST_DIR}/installer.nsi
    DEPENDS kernlathe-worker kernlathe-layer kernlathe-offload
    VERBATIM)
