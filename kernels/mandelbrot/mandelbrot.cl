// Colours each point by how soon z = z * z + c runs away from it. A lens follows the mouse.

typedef struct {
    float2 centre;
    float zoom; // Each 1 halves the width that is shown.
    int rounds;
    float2 lens; // In pixels.
} View;

kernel void mandelbrot(global uchar4* dst, View view)
{
    float2 size = (float2)(get_global_size(0), get_global_size(1));
    float2 pixel = (float2)(get_global_id(0), get_global_id(1));
    if (any(view.lens != 0) && distance(pixel, view.lens) < 110)
        pixel = view.lens + (pixel - view.lens) / 6;
    float2 c = view.centre + (pixel - size / 2) * (3.2f / size.x / exp2(view.zoom));

    float2 z = 0;
    int round;
    for (round = 0; round < min(view.rounds, 2000); ++round) {
        if (dot(z, z) >= 256.0f)
            break;
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    }

    // The logarithms take the steps out of the bands of colour.
    float smooth = round + 1 - log2(log2(max(dot(z, z), 4.0f)) / 2);
    float3 colour = 0.5f + 0.5f * cos(0.16f * smooth + (float3)(3.0f, 3.6f, 4.0f));
    colour = dot(z, z) < 256.0f ? 0.0f : colour;
    dst[get_global_id(1) * get_global_size(0) + get_global_id(0)] = convert_uchar4_sat_rte((float4)(colour, 1) * 255);
}
