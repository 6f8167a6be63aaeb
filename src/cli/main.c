#include "cli/cli.h"

int main(void) {
    return EXIT_CLEAN;
}
