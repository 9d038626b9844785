find_package(JPEG REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_library(KERNLATHE_EXIF_LIBRARY exif REQUIRED)
find_library(KERNLATHE_WEBP_LIBRARY webp REQUIRED)
find_library(KERNLATHE_WEBPDEMUX_LIBRARY webpdemux REQUIRED)

kernlathe_library(formats)
target_link_libraries(kernlathe_formats
    PUBLIC kernlathe_model
    PRIVATE Qt6::Core JPEG::JPEG PNG::PNG TIFF::TIFF
        ${KERNLATHE_EXIF_LIBRARY} ${KERNLATHE_WEBP_LIBRARY} ${KERNLATHE_WEBPDEMUX_LIBRARY})
