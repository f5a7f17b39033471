<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-License-Identifier: Apache-2.0 -->
<gresources>
  <gresource prefix="/profpipe/cluster">
    <file>cluster.css</file>
    <file>cluster.js</file>
  </gresource>
</gresources>
