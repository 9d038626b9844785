#pragma once

#include <algorithm>
#include <vector>

namespace kernlathe {

struct Spread {
    size_t count = 0;
    double median = 0;
    double least = 0;
    double greatest = 0;

    static Spread of(std::vector<double> samples)
    {
        if (samples.empty())
            return {};
        std::ranges::sort(samples);
        const size_t count = samples.size();
        return {count, (samples[count / 2] + samples[(count - 1) / 2]) / 2, samples.front(), samples.back()};
    }
};

} // namespace kernlathe
