<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-License-Identifier: Apache-2.0 -->
<!-- Only names that nothing else uses: there is no magic, and no plain *.ini, *.json or *.csv. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-profpipe-pipeline">
    <comment>profpipe pipeline</comment>
    <sub-class-of type="text/plain"/>
    <generic-icon name="text-x-script"/>
    <glob pattern="*.profpipe.ini"/>
  </mime-type>
  <mime-type type="application/x-pytorch-trace">
    <comment>PyTorch profiler trace</comment>
    <sub-class-of type="application/json"/>
    <generic-icon name="text-x-generic"/>
    <glob pattern="*.pt.trace.json"/>
  </mime-type>
  <mime-type type="application/x-compressed-pytorch-trace">
    <comment>PyTorch profiler trace (gzip-compressed)</comment>
    <sub-class-of type="application/gzip"/>
    <generic-icon name="package-x-generic"/>
    <glob pattern="*.pt.trace.json.gz"/>
  </mime-type>
  <mime-type type="application/x-rocpd">
    <comment>ROCm profiling database</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <glob pattern="*.rocpd"/>
  </mime-type>
  <mime-type type="application/x-ascend-profile-tar">
    <comment>Ascend profiler capture (gzip-compressed tar)</comment>
    <sub-class-of type="application/x-compressed-tar"/>
    <generic-icon name="package-x-generic"/>
    <glob pattern="*_ascend_ms.tar.gz"/>
    <glob pattern="*_ascend_pt.tar.gz"/>
  </mime-type>
  <mime-type type="application/x-ascend-profile-zip">
    <comment>Ascend profiler capture (zip)</comment>
    <sub-class-of type="application/zip"/>
    <generic-icon name="package-x-generic"/>
    <glob pattern="*_ascend_ms.zip"/>
    <glob pattern="*_ascend_pt.zip"/>
  </mime-type>
</mime-info>
