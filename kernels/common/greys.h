// The body of a kernel that makes each pixel of `src` one byte of `dst`, by GREY(r, g, b).

#if !WORDS

// One pixel for each work-item. A CPU's driver runs several work-items in one vector.
size_t i = get_global_id(0);
dst[i] = GREY(src[3 * i], src[3 * i + 1], src[3 * i + 2]);

#else

// For a GPU: 4 * WORDS pixels for each work-item, in three loads and one store.
size_t first = get_global_id(0) * 4 * WORDS;
uint in[3 * WORDS], out[WORDS];
UNROLLED for (int i = 0; i < 3 * WORDS; i += WORDS)
    loadWords(in + i, src + 3 * first + 4 * i);
UNROLLED for (int i = 0; i < 4 * WORDS; ++i)
    setByte(out, i, GREY(byteOf(in, 3 * i), byteOf(in, 3 * i + 1), byteOf(in, 3 * i + 2)));
storeWords(out, dst + first);

#endif
