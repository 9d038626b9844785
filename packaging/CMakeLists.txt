# Everything lies at a fixed place below the prefix, where installedPath() looks for it.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

include(Libraries.cmake)
if(KERNLATHE_CORE)
    include(Programs.cmake)
endif()
if(KERNLATHE_PYTHON)
    include(Python.cmake)
endif()
if(WIN32 AND KERNLATHE_WORKER)
    include(windows/Installer.cmake)
endif()
if(KERNLATHE_WINDOW)
    include(debian/Packages.cmake)
endif()
