<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="staintrace" tests="{{ lines.len() }}" failures="{{ failures }}" errors="{{ errors }}">
    {%- for line in lines %}
    <testcase classname="staintrace" name="{{ line.full_name }}">
      {%- match line.status %}
      {%- when Status::Fail %}
      <failure message="{{ line.explanation[0] }}">{{ line.details() }}</failure>
      {%- when Status::Inconclusive %}
      <{{ inconclusive_tag }} message="{{ line.explanation[0] }}">{{ line.details() }}</{{ inconclusive_tag }}>
      {%- when Status::Pass %}
      <system-out>{{ line.in_brief() }}</system-out>
      {%- endmatch %}
    </testcase>
    {%- endfor %}
  </testsuite>
</testsuites>

