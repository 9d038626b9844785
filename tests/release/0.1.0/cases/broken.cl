kernel void k(global int* dst) { *dst = missing; }
