// Both look for the highest point of a parabola. For `slow`, the host makes the places and gets all heights back.
float heightAt(float x)
{
    return x * (1 - x);
}

kernel void slow(global const float* places, global float* heights)
{
    heights[get_global_id(0)] = heightAt(places[get_global_id(0)]);
}

kernel void fixed(global int* highest, int each)
{
    float best = 0;
    for (int i = 0; i < each; ++i)
        best = fmax(best, heightAt((float)(get_global_id(0) * each + i) / (get_global_size(0) * each)));
    if (best >= 0.25f)
        atomic_max(highest, (int)get_global_id(0));
}
