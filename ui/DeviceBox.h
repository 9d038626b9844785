#pragma once

#include "ui/panes/Pane.h"

namespace kernlathe::ui {

/// The tool bar's list of devices. It also adds the commands for devices and hosts.
QWidget* makeDeviceBox(const Workbench& workbench);

} // namespace kernlathe::ui
