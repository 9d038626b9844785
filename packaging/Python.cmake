# setup.py puts the component `wheel` into a package's folder, which is also the prefix of all else.
install(TARGETS kernlathe-python DESTINATION lib COMPONENT wheel EXCLUDE_FROM_ALL)

# In Debian's package, links make that folder a prefix.
set(package lib/python3/dist-packages/kernlathe)
install(TARGETS kernlathe-python DESTINATION ${package}/lib COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/app/python/kernlathe/ DESTINATION ${package} COMPONENT python EXCLUDE_FROM_ALL
    PATTERN __pycache__ EXCLUDE)
foreach(part bin/kernlathe libexec/kernlathe share/kernlathe)
    cmake_path(GET part PARENT_PATH folder)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/python/${folder})
    file(CREATE_LINK ../../../../../${part} ${CMAKE_CURRENT_BINARY_DIR}/python/${part} SYMBOLIC)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/python/${part} DESTINATION ${package}/${folder} COMPONENT python EXCLUDE_FROM_ALL)
endforeach()
