// Scales a picture. The sampler does the work: it blends the four nearest pixels, and repeats the edge. In the
// Arguments pane, set its filter to nearest to see the difference.

kernel void resize(read_only image2d_t src, write_only image2d_t dst, sampler_t sampler)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 scale = convert_float2(get_image_dim(src)) / convert_float2(get_image_dim(dst));
    // A pixel's centre lies half a step from its corner.
    write_imagef(dst, pixel, read_imagef(src, sampler, (convert_float2(pixel) + 0.5f) * scale));
}
