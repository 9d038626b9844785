/*!
[config]
name: Values, buffers and tolerances   # A comment.
build_options: -D SCALE=2
kernel_name: scale
global_size: 3 0 0

[test]
name: three lanes, listed over two lines
arg_in:  1 buffer float3[3] 1 2 3  0x1p-1 inf nan \
                            -1 -2 -3
arg_in:  2 float 0.5
arg_out: 0 buffer float3[3] 2.5 4.5 6.5  1.5 inf nan  -1.5 -3.5 -5.5

[test]
name: repeated, within one ulp
arg_in:  1 buffer float3[3] repeat 0.25
arg_in:  2 float 0.5
arg_out: 0 buffer float3[3] repeat 1.0000001 tolerance 1 ulp

[test]
name: a wrong value is noticed
expect_test_fail: true
arg_in:  1 buffer float3[3] random
arg_in:  2 float 0.5
arg_out: 0 buffer float3[3] repeat nan

[test]
name: NULL stands for local memory, and the local size is 1
kernel_name: groups
global_offset: 1 0 0
arg_in:  0 buffer int[4] repeat 0xFFFFFFFF
arg_in:  1 buffer int[1] NULL
arg_out: 0 buffer int[4] -1 1 1 1
!*/

kernel void scale(global float3* out, global const float3* in, float add)
{
    out[get_global_id(0)] = SCALE * in[get_global_id(0)] + add;
}

kernel void groups(global int* out, local int* scratch)
{
    *scratch = get_local_size(0);
    out[get_global_id(0)] = *scratch;
}
