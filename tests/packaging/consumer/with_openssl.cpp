#include <iostream>
#include <lanekem/openssl/algorithm.hpp>

int main() { std::cout << lanekem::algorithm_named("ml_kem_768").name << '\n'; }
