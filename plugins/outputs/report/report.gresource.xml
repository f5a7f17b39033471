<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-License-Identifier: Apache-2.0 -->
<gresources>
  <gresource prefix="/profpipe/report">
    <file>page/report.css</file>
    <file>page/slices.js</file>
    <file>page/painter.js</file>
    <file>page/timeline.js</file>
    <file>page/inspector.js</file>
    <file>page/explorer.js</file>
    <file>page/targets.js</file>
    <file>page/charts.js</file>
    <file>page/flame.js</file>
    <file>page/tables.js</file>
    <file>page/roofline.js</file>
    <file>page/modules.js</file>
    <file>page/kernels.js</file>
    <file>page/sections.js</file>
    <file>page/report.js</file>
  </gresource>
</gresources>
