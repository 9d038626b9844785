install(TARGETS kernlathe-cli DESTINATION bin)
install(TARGETS kernlathe-worker kernlathe-frontend kernlathe-layer DESTINATION libexec/kernlathe)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/kernels DESTINATION share/kernlathe PATTERN LICENSE EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/kernlathe PATTERN example EXCLUDE PATTERN *.png EXCLUDE)
# The manual takes the order of its pages from the README's table.
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/kernlathe)
install(FILES debian/copyright DESTINATION share/doc/kernlathe)

add_custom_command(OUTPUT kernlathe-cli.1
    COMMAND ${CMAKE_COMMAND} -D program=$<TARGET_FILE:kernlathe-cli> -D version=${PROJECT_VERSION}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/man/FromHelp.cmake
    DEPENDS kernlathe-cli man/FromHelp.cmake man/kernlathe-cli.1.in
    VERBATIM)
add_custom_target(man-page ALL DEPENDS kernlathe-cli.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kernlathe-cli.1 DESTINATION share/man/man1)
install(FILES completion/kernlathe-cli.bash DESTINATION share/bash-completion/completions RENAME kernlathe-cli)
install(FILES completion/kernlathe-cli.zsh DESTINATION share/zsh/vendor-completions RENAME _kernlathe-cli)

if(KERNLATHE_WINDOW)
    set(id ${KERNLATHE_APPLICATION_ID})
    set(icon ${PROJECT_SOURCE_DIR}/resources/icons/kernlathe.svg)
    configure_file(man/kernlathe.1.in kernlathe.1 @ONLY)
    install(TARGETS kernlathe DESTINATION bin)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kernlathe.1 DESTINATION share/man/man1)
    install(FILES desktop/${id}.desktop DESTINATION share/applications)
    install(FILES desktop/${id}.metainfo.xml DESTINATION share/metainfo)
    install(FILES desktop/${id}.xml DESTINATION share/mime/packages)
    install(FILES ${icon} DESTINATION share/icons/hicolor/scalable/apps RENAME ${id}.svg)
    install(FILES ${icon} DESTINATION share/icons/hicolor/scalable/mimetypes RENAME application-x-kernlathe.svg)
endif()
