#include "core/layout/geometry.h"

#include <algorithm>
#include <cstddef>

namespace traceglass {

void extend(Route& route, Point point) {
    const std::size_t size = route.size();
    if (size >= 2 && route[size - 1].x == point.x && route[size - 2].x == point.x) {
        route.back() = point;
    } else if (size == 0 || route.back() != point) {
        route.push_back(point);
    }
}

Route after_parting(const Route& route, const Route& other) {
    const auto [mine, theirs] = std::ranges::mismatch(route, other);
    Route rest(std::prev(mine), route.end());
    if (mine != route.end() && theirs != other.end() && mine->x == rest[0].x &&
        theirs->x == rest[0].x) {
        rest[0].y = std::min(mine->y, theirs->y);
    }
    return rest;
}

// With the gaps taken out this is isotonic regression, solved by pooling adjacent violators.
std::vector<double> spread(std::span<const Wish> wishes, double low, double high) {
    struct Pool {
        double position;
        double weight;
        std::size_t end;
    };
    std::vector<Pool> pools;
    std::vector<double> positions;
    double gaps = 0;
    for (const Wish& wish : wishes) {
        gaps += wish.gap;
        positions.push_back(gaps);
        Pool pool{wish.position - gaps, wish.weight, positions.size()};
        while (!pools.empty() && pools.back().position > pool.position) {
            const Pool& before = pools.back();
            pool.weight += before.weight;
            pool.position += (before.position - pool.position) * before.weight / pool.weight;
            pools.pop_back();
        }
        pools.push_back(pool);
    }
    std::size_t next = 0;
    for (const Pool& pool : pools) {
        for (; next < pool.end; ++next) {
            positions[next] += std::max(low, std::min(pool.position, high - gaps));
        }
    }
    return positions;
}

}  // namespace traceglass
