<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-kernlathe">
    <comment>Kernlathe project</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.klathe"/>
  </mime-type>
</mime-info>
