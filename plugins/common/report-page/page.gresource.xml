<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-License-Identifier: Apache-2.0 -->
<gresources>
  <gresource prefix="/profpipe/page">
    <file>page.html</file>
    <file>page.css</file>
    <file>page.js</file>
    <file>widgets.js</file>
  </gresource>
</gresources>
