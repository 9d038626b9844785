#include <kernlathe/Offload.h>

#include <iostream>

struct Line {
    float slope, offset;
};

int main()
{
    const char* source = R"(
        typedef struct { float slope, offset; } Line;
        kernel void apply(global float* x, Line line) {
            size_t i = get_global_id(0);
            x[i] = line.slope * x[i] + line.offset;
        })";
    std::vector<float> numbers{1, 2, 3, 4};
    kernlathe::Offload offload;
    offload.run(source, "apply", numbers.size(), numbers, Line{10, 0.5F});
    for (const float number : numbers)
        std::cout << number << '\n';
}
