find_package(TIFF 4.5 REQUIRED)
find_library(KERNLATHE_TURBOJPEG_LIBRARY turbojpeg REQUIRED)

kernlathe_library(formats
    Codecs.cpp Csv.cpp CsvTable.cpp DataFile.cpp DataWriter.cpp Jpeg.cpp Npy.cpp NpyHeader.cpp Pixels.cpp Pnm.cpp
    QtImages.cpp Sink.cpp
    Tiff.cpp)
target_link_libraries(kernlathe_formats
    PUBLIC kernlathe_model PRIVATE Qt6::Gui TIFF::TIFF ${KERNLATHE_TURBOJPEG_LIBRARY})
