typedef struct { int position; float2 at; int steps[3]; } State;

kernel void mark(global int* marks, global const State* state, global const int* absent, int weight)
{
    marks[get_global_id(0)] += state->position * weight + state->steps[1] + (int)state->at.y + (absent != 0);
}

kernel void shift(global const int* from, global int* const to)
{
    to[get_global_id(0)] = from[get_global_id(0)] + EXTRA;
}

kernel void shift_again(global int* a)
{
    shift(a, a + 1);
}
