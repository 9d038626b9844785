# Run by CPack on the files that it is about to pack: what Debian's policy asks for beyond a plain installation.
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
foreach(component IN LISTS CPACK_COMPONENTS_ALL)
    string(TOUPPER ${component} key)
    set(share ${CPACK_TEMPORARY_INSTALL_DIRECTORY}/${component}/usr/share)
    set(documents ${share}/doc/${CPACK_DEBIAN_${key}_PACKAGE_NAME})
    file(COPY ${CMAKE_CURRENT_LIST_DIR}/copyright DESTINATION ${documents} NO_SOURCE_PERMISSIONS)
    file(WRITE ${documents}/changelog "kernlathe (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
        "  * Version ${CPACK_PACKAGE_VERSION}.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
    file(GLOB man_pages ${share}/man/man1/*.1)
    execute_process(COMMAND gzip -9nf ${documents}/changelog ${man_pages} COMMAND_ERROR_IS_FATAL ANY)
    file(CHMOD ${documents}/changelog.gz PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
endforeach()
