/* The seeded random generator (SplitMix64): the only source of chance in what quarrel generates. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Rng;

static inline uint64_t rng_mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* One of a seed's independent streams. */
static inline Rng rng_new(uint64_t seed, uint64_t stream) {
    return (Rng){rng_mix(rng_mix(seed) + stream)};
}

static inline uint64_t rng_next(Rng *rng) {
    return rng_mix(rng->state += 0x9e3779b97f4a7c15);
}

static inline uint32_t rng_below(Rng *rng, uint32_t limit) {
    return (rng_next(rng) >> 32) * limit >> 32;
}
