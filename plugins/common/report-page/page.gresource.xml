<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-License-Identifier: Apache-2.0 -->
<gresources>
  <gresource prefix="/profpipe/page">
    <file>page.html</file>
    <file>page.css</file>
    <file>page.js</file>
    <file>address.js</file>
    <file>widgets.js</file>
    <file>table.js</file>
    <file>findings.js</file>
    <file>viewport.js</file>
  </gresource>
</gresources>
