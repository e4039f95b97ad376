<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="judge" tests="{{ total("any") }}" failures="{{ total("failure") }}" errors="{{ total("error") }}">
{%- for suite in suites %}
  <testsuite name="{{ suite.name }}" tests="{{ suite.tests.len() }}" failures="{{ suite.count("failure") }}" errors="{{ suite.count("error") }}" skipped="{{ suite.count("skipped") }}" time="{{ "{:.3}"|format(suite.seconds()) }}">
  {%- for test in suite.tests %}
    <testcase classname="{{ suite.name }}" name="{{ test.name }}" time="{{ "{:.3}"|format(test.seconds) }}">
    {%- if test.element == "skipped" -%}
      <skipped>{{ test.message }}</skipped>
    {%- else if !test.element.is_empty() -%}
      <{{ test.element }} type="{{ test.verdict }}" message="{{ test.message }}">{{ test.details }}</{{ test.element }}>
    {%- endif -%}
    </testcase>
  {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>

