/* What a test says of a candidate in a reduction. */
#pragma once

typedef enum {
    INTEREST_NO,
    INTEREST_YES,
    INTEREST_GIVE_UP, /* out of budget, stopped or failed: keep the best so far */
} Interest;
