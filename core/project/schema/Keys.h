#pragma once

/// The keys of a project file, so that a misspelt one does not compile. Schema.cpp says where each may stand.
namespace kernlathe::key {

inline constexpr const char* abs = "abs";
inline constexpr const char* access = "access";
inline constexpr const char* address = "address";
inline constexpr const char* args = "args";
inline constexpr const char* as = "as";
inline constexpr const char* binaries = "binaries";
inline constexpr const char* by = "by";
inline constexpr const char* carry = "carry";
inline constexpr const char* chunk = "chunk";
inline constexpr const char* count = "count";
inline constexpr const char* data = "data";
inline constexpr const char* defines = "defines";
inline constexpr const char* expect = "expect";
inline constexpr const char* file = "file";
inline constexpr const char* fill = "fill";
inline constexpr const char* filter = "filter";
inline constexpr const char* flops = "flops";
inline constexpr const char* format = "format";
inline constexpr const char* formula = "formula";
inline constexpr const char* global = "global";
inline constexpr const char* goal = "goal";
inline constexpr const char* halo = "halo";
inline constexpr const char* horizontal = "horizontal";
inline constexpr const char* include = "include";
inline constexpr const char* kernel = "kernel";
inline constexpr const char* like = "like";
inline constexpr const char* local = "local";
inline constexpr const char* max = "max";
inline constexpr const char* memory = "memory";
inline constexpr const char* min = "min";
inline constexpr const char* normalized = "normalized";
inline constexpr const char* null = "null";
inline constexpr const char* offset = "offset";
inline constexpr const char* options = "options";
inline constexpr const char* overwritten = "overwritten";
inline constexpr const char* params = "params";
inline constexpr const char* pin = "pin";
inline constexpr const char* pixels = "pixels";
inline constexpr const char* play = "play";
inline constexpr const char* program = "program";
inline constexpr const char* random = "random";
inline constexpr const char* rate = "rate";
inline constexpr const char* rel = "rel";
inline constexpr const char* repeat = "repeat";
inline constexpr const char* require = "require";
inline constexpr const char* reset = "reset";
inline constexpr const char* rowAlign = "row_align";
inline constexpr const char* seed = "seed";
inline constexpr const char* size = "size";
inline constexpr const char* sources = "sources";
inline constexpr const char* split = "split";
inline constexpr const char* standard = "standard";
inline constexpr const char* step = "step";
inline constexpr const char* steps = "steps";
inline constexpr const char* stream = "stream";
inline constexpr const char* swap = "swap";
inline constexpr const char* tune = "tune";
inline constexpr const char* type = "type";
inline constexpr const char* ulp = "ulp";
inline constexpr const char* until = "until";
inline constexpr const char* value = "value";
inline constexpr const char* values = "values";
inline constexpr const char* vertical = "vertical";
inline constexpr const char* view = "view";
inline constexpr const char* whole = "whole";
inline constexpr const char* workarounds = "workarounds";

} // namespace kernlathe::key
