#pragma once

/// Marks what the shared libraries export. All else in them is hidden.
#if !defined(_WIN32)
#define KERNLATHE_API __attribute__((visibility("default")))
#elif defined(KERNLATHE_EXPORTS)
#define KERNLATHE_API __declspec(dllexport)
#else
#define KERNLATHE_API
#endif
