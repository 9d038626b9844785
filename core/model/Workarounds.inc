// Every workaround, by its name in code and its id. An id that has been released never changes.
// docs/workarounds.md describes them, and docs/adding-a-workaround.md says how to add one.

// These change the plan, or what the executor does. Each has a describeNAME() in core/compat/workarounds.
KERNLATHE_WORKAROUND(PinLimit, "pin-limit")
KERNLATHE_WORKAROUND(RecycleContext, "recycle-context")
KERNLATHE_WORKAROUND(HostClock, "host-clock")
KERNLATHE_WORKAROUND(FillByKernel, "fill-by-kernel")
KERNLATHE_WORKAROUND(LargeBuffers, "large-buffers")
KERNLATHE_WORKAROUND(SmallGroups, "small-groups")
KERNLATHE_WORKAROUND(KernelGroupLimit, "kernel-group-limit")
KERNLATHE_WORKAROUND(DeviceGroupLimit, "device-group-limit")
KERNLATHE_WORKAROUND(ImageByHost, "image-by-host")
KERNLATHE_WORKAROUND(BinaryWidth, "binary-width")
KERNLATHE_WORKAROUND(NewerStandard, "newer-standard")
KERNLATHE_WORKAROUND(StructLayout, "struct-layout")
KERNLATHE_WORKAROUND(LegacyQualifiers, "legacy-qualifiers")

// These rewrite the source, in this order. Each also has a rewriteForNAME() in core/language/rewrite.
KERNLATHE_REWRITE(VariadicMacros, "variadic-macros")
KERNLATHE_REWRITE(Fp64Pragma, "fp64-pragma")
KERNLATHE_REWRITE(StaticInline, "static-inline")
KERNLATHE_REWRITE(StructByBuffer, "struct-by-buffer")
KERNLATHE_REWRITE(StructPerItem, "struct-per-item")
KERNLATHE_REWRITE(StructByField, "struct-by-field")
KERNLATHE_REWRITE(FlattenLogic, "flatten-logic")
KERNLATHE_REWRITE(CompactDiv64, "compact-div64")

#undef KERNLATHE_WORKAROUND
#undef KERNLATHE_REWRITE
