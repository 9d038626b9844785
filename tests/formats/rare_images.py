"""Writes the rarer forms of images that RareImagesTest reads into the current folder.

plain.jpg, progressive.jpg and plain.webp must be there already.
"""

import struct
import zlib
from pathlib import Path

Tags = dict[int, list[int]]
SIX = bytes(range(1, 7))  # As 3x2 gray pixels.
XMP = b'<x tiff:Orientation="6"/>'


def save(name: str, *parts: bytes) -> None:
    Path(name).write_bytes(b"".join(parts))


def exif(order: str = "<") -> bytes:
    """Orientation 6."""
    return (b"II" if order == "<" else b"MM") + struct.pack(order + "HIHHHIHHI", 42, 8, 1, 274, 3, 1, 6, 0, 0)


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(before: bytes = b"", after: bytes = b"", colour_type: int = 0) -> bytes:
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 3, 2, 8, colour_type, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(b"\0" + SIX[:3] + b"\0" + SIX[3:]))
    return b"\x89PNG\r\n\x1a\n" + header + before + pixels + after + chunk(b"IEND", b"")


def write_pngs() -> None:
    save("exif-first.png", png(before=chunk(b"eXIf", exif())))
    save("exif-last.png", png(after=chunk(b"eXIf", exif(">"))))
    save("exif-text.png", png(after=chunk(b"tEXt", b"Raw profile type exif\0\nexif\n26\n" + exif().hex().encode())))
    save("xmp.png", png(before=chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + XMP)))
    save("animated.png", png(chunk(b"acTL", struct.pack(">II", 2, 0)), chunk(b"fdAT", bytes(8))))
    save("two.png", png(), png())
    save("short-palette.png", png(before=chunk(b"PLTE", bytes(9)), colour_type=3))
    save("bad-key.png", png(before=chunk(b"tRNS", b"\0\1")[:-4] + bytes(4)))


def bmp(width: int, height: int, bits: int, coding: int, table: list[int], pixels: bytes) -> bytes:
    start = 54 + 4 * len(table)
    header = struct.pack("<IIIIiiHHI20x", start + len(pixels), 0, start, 40, width, height, 1, bits, coding)
    return b"BM" + header + struct.pack(f"<{len(table)}I", *table) + pixels


def write_bmps() -> None:
    grays = [0x010101 * level for level in range(7)]
    save("top-down.bmp", bmp(3, -2, 8, 0, grays, b"\1\2\3\0\4\5\6\0"))
    save("555.bmp", bmp(2, 1, 16, 0, [], struct.pack("<HH", 0x7FFF, 0x4001)))
    save("565.bmp", bmp(2, 1, 16, 3, [0xF800, 0x7E0, 0x1F], struct.pack("<HH", 0xFFFF, 0x0400)))
    masks = [0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000]
    save("ten-bits.bmp", bmp(1, 1, 32, 6, masks, struct.pack("<I", 1 << 30 | 1023 << 20 | 512 << 10 | 1)))
    save("spare-byte.bmp", bmp(2, 1, 32, 0, [], b"\3\2\1\x80\6\5\4\xff"))
    save("rle4.bmp", bmp(3, 2, 4, 2, grays, b"\0\3\x45\x60\0\0\2\x12\1\x30\0\1"))
    save("rle-gap.bmp", bmp(3, 1, 8, 1, grays, b"\0\2\1\0\2\5\0\1"))
    save("rle-past.bmp", bmp(3, 1, 8, 1, grays, b"\x09\1\0\1"))
    save("inner-png.bmp", bmp(3, 2, 0, 5, [], png()))


def tiff(*pages: tuple[Tags, bytes], nested: bool = False) -> bytes:
    """If `nested`, the second page hangs from the first one's SubIFD tag."""
    file = bytearray(b"II*\0\0\0\0\0")
    following = 0
    for index, (given, pixels) in reversed(list(enumerate(pages))):
        tags = {256: [3], 257: [2], 258: [8], 262: [1], 273: [len(file)], 279: [len(pixels)]} | given
        if nested and index == 0:
            tags[330], following = [following], 0
        file += pixels
        entries = b""
        for tag, values in sorted(tags.items()):
            kind, code = (2, "B") if tag == 270 else (4, "I")
            entries += struct.pack("<HHII", tag, kind, len(values), values[0] if len(values) == 1 else len(file))
            file += struct.pack(f"<{len(values)}{code}", *values)
        directory = struct.pack("<H", len(tags)) + entries + struct.pack("<I", following)
        following = len(file)
        file += directory
    file[4:8] = struct.pack("<I", following)
    return bytes(file)


def write_tiffs() -> None:
    picture: tuple[Tags, bytes] = ({}, SIX)
    thumbnail = ({254: [1], 256: [1], 257: [1]}, b"\x09")
    save("thumbnail-first.tif", tiff(thumbnail, picture))
    save("thumbnail-last.tif", tiff(picture, thumbnail))
    save("nested.tif", tiff(thumbnail, picture, nested=True))
    save("thumbnail.tif", tiff(thumbnail))
    save("pages.tif", tiff(thumbnail, picture, picture))
    save("mask.tif", tiff(picture, ({254: [4], 258: [1], 262: [4]}, b"\0\0")))
    save("turned.tif", tiff(({274: [6]}, SIX)))
    save("stack.tif", tiff(({270: list(b"ImageJ=1.53\nimages=2\n\0")}, SIX + SIX)))
    save("twelve-bits.tif", tiff(({256: [2], 257: [1], 258: [12]}, b"\xff\xf8\x00")))
    bitmap = {256: [2], 257: [1], 258: [1], 262: [3]}
    save("deep-palette.tif", tiff((bitmap | {320: [1000, 2000, 3000, 4000, 5000, 6000]}, b"\x40")))
    save("palette.tif", tiff((bitmap | {320: [257 * level for level in SIX]}, b"\x40")))
    save("cmyk.tif", tiff(({262: [5], 277: [4]}, SIX * 4)))
    jpeg = Path("plain.jpg").read_bytes()
    save("cut-jpeg.tif", tiff(({256: [64], 257: [48], 259: [7]}, jpeg[: len(jpeg) // 2])))


def write_jpegs() -> None:
    def marked(data: bytes) -> bytes:
        return plain[:2] + b"\xff\xe1" + struct.pack(">H", len(data) + 2) + data + plain[2:]

    plain = Path("plain.jpg").read_bytes()
    progressive = Path("progressive.jpg").read_bytes()
    early = progressive[: progressive.rindex(b"\xff\xda")]
    save("no-end.jpg", plain[:-2])
    save("stray.jpg", plain.replace(b"\xff\xda", b"abc\xff\xda"))
    save("version.jpg", plain.replace(b"JFIF\0\1", b"JFIF\0\2"))
    save("two.jpg", plain, bytes(5), plain)
    save("trailer.jpg", plain, b"a maker's notes")
    save("xmp.jpg", marked(b"http://ns.adobe.com/xap/1.0/\0" + XMP))
    save("closed.jpg", plain[: len(plain) // 2], plain[-2:])
    save("last-byte.jpg", plain[:-4])
    save("no-last-scan.jpg", early)
    save("closed-early.jpg", early, plain[-2:])
    save("twelve-bits.jpg", plain.replace(b"\xff\xc0\0\x0b\x08", b"\xff\xc0\0\x0b\x0c"))


def write_webps() -> None:
    def part(kind: bytes, data: bytes) -> bytes:
        return kind + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)

    def extended(flags: int, *parts: bytes) -> bytes:
        return part(b"RIFF", b"WEBP" + part(b"VP8X", struct.pack("<I", flags) + size) + b"".join(parts))

    size = b"\2\0\0\1\0\0"
    pixels = Path("plain.webp").read_bytes()[12:]
    frame = part(b"ANMF", bytes(6) + size + bytes(4) + pixels)
    save("exif.webp", extended(8, pixels, part(b"EXIF", exif())))
    save("marked-exif.webp", extended(8, pixels, part(b"EXIF", b"Exif\0\0" + exif())))
    save("animated.webp", extended(2, part(b"ANIM", bytes(6)), frame, frame))


write_pngs()
write_bmps()
write_tiffs()
write_jpegs()
write_webps()
