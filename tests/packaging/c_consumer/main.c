#include <lanekem.h>
#include <stdio.h>

int main(void) { puts(lanekem_algorithm_name(lanekem_algorithm_named("ml_kem_768"))); }
