<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.kernlathe.Kernlathe</id>
  <name>Kernlathe</name>
  <summary>Run, debug and tune OpenCL kernels with no host code</summary>
  <developer_name>The Kernlathe authors</developer_name>
  <metadata_license>MIT</metadata_license>
  <project_license>GPL-3.0-only AND MIT</project_license>
  <description>
    <p>
      Edit a kernel, pick a device, fill in its arguments, and see the result, the build log and the timing.
      Drivers run in a process of their own, so a kernel that crashes or never ends costs you nothing.
    </p>
    <ul>
      <li>Load pictures and arrays, and preview and compare results</li>
      <li>Step through one work-item on any device, and check for races and invalid accesses</li>
      <li>Profile a kernel, and have it rewritten into a faster form</li>
      <li>Capture the kernels of any running program</li>
      <li>Use devices on other machines</li>
      <li>Have the faults of a driver found and worked around</li>
      <li>Export a host program in C++ or Python</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.kernlathe.Kernlathe.desktop</launchable>
  <provides>
    <binary>kernlathe</binary>
    <binary>kernlathe-cli</binary>
    <mediatype>application/x-kernlathe</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
