<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-License-Identifier: Apache-2.0 -->
<gresources>
  <gresource prefix="/profpipe/cluster">
    <file>page/cluster.css</file>
    <file>page/ways.js</file>
    <file>page/grid.js</file>
    <file>page/job-timeline.js</file>
    <file>page/cluster.js</file>
  </gresource>
</gresources>
