<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-driftbook">
    <comment>Driftbook investigation</comment>
    <sub-class-of type="application/zip"/>
    <icon name="driftbook"/>
    <glob pattern="*.driftbook"/>
  </mime-type>
</mime-info>
