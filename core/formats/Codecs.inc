// Every image format. Each has a describeNAME() in the file of its name.
KERNLATHE_CODEC(Png)
KERNLATHE_CODEC(Jpeg)
KERNLATHE_CODEC(Bmp)
KERNLATHE_CODEC(Pnm)
KERNLATHE_CODEC(Tiff)
KERNLATHE_CODEC(Webp)

#undef KERNLATHE_CODEC
