<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-License-Identifier: Apache-2.0 -->
<gresources>
  <gresource prefix="/profpipe/report">
    <file>report.css</file>
    <file>charts.js</file>
    <file>timeline.js</file>
    <file>flame.js</file>
    <file>report.js</file>
  </gresource>
</gresources>
