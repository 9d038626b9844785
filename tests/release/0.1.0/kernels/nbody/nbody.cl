// Stars that pull on each other. The Arguments pane shows the structs' layouts, and the Preview's table their fields.

typedef struct {
    float3 position; // Takes 16 bytes, as a float4 does.
    float3 velocity;
    float mass;
} Body;

typedef struct {
    float step;      // Of time.
    float softening; // Keeps the pull finite when two bodies meet.
} Physics;

kernel void move(global const Body* src, global Body* next, Physics physics)
{
    size_t i = get_global_id(0);
    Body body = src[i];
    float3 pull = 0;
    for (int other = 0; other < BODIES; ++other) {
        float3 apart = src[other].position - body.position;
        float squared = dot(apart, apart) + physics.softening * physics.softening;
        pull += apart * (src[other].mass / (squared * sqrt(squared)));
    }
    body.velocity += physics.step * pull;
    body.position += physics.step * body.velocity;
    next[i] = body;
}

// Each body becomes a dot of 2x2 pixels, seen from above.
kernel void draw(global const Body* bodies, global uchar* dst, int width, int height)
{
    float2 at = (float2)(width, height) / 2 + bodies[get_global_id(0)].position.xy * (height / 2.4f);
    if (!(at.x >= 0 && at.x < width - 1 && at.y >= 0 && at.y < height - 1))
        return;
    global uchar* corner = dst + (int)at.y * width + (int)at.x;
    corner[0] = corner[1] = corner[width] = corner[width + 1] = 255;
}
