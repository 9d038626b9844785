// Every pane, in the order of its tab and of the Window menu. Each has a makeNAMEPane() in its folder.
KERNLATHE_PANE(Preview)
KERNLATHE_PANE(Arguments)
KERNLATHE_PANE(Memory)
KERNLATHE_PANE(Program)
KERNLATHE_PANE(Problems)
KERNLATHE_PANE(BuildLog)
KERNLATHE_PANE(Output)
KERNLATHE_PANE(Timing)
KERNLATHE_PANE(Workarounds)
KERNLATHE_PANE(Device)
KERNLATHE_PANE(Profile)
KERNLATHE_PANE(Variables)

#undef KERNLATHE_PANE
