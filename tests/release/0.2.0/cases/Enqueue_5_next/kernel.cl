kernel void next(global uchar* text) { ++text[get_global_id(0)]; }
