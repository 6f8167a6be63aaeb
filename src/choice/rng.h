/* The seeded random generator (SplitMix64): the only source of chance in what quarrel generates. */
#pragma once

#include <stddef.h>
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

/* From 0 up to, but not including, 1. */
static inline float rng_fraction(Rng *rng) {
    return rng_below(rng, 1 << 23) * 0x1p-23F;
}

/* An index, each as likely as its weight says. */
static inline size_t rng_weighted(Rng *rng, const float *weights, size_t count) {
    float total = 0;
    for (size_t i = 0; i < count; i++) total += weights[i];
    float point = rng_fraction(rng) * total;
    size_t picked = 0;
    for (size_t i = 0; i < count && point >= 0; point -= weights[i++])
        if (weights[i] > 0) picked = i;
    return picked;
}
