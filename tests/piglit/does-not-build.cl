/*!
[config]
expect_build_fail: true
!*/

kernel void broken(global int* out) { *out = undeclared; }
