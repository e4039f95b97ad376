{#- The JUnit report. Its data is `Document` in src/render/junit.rs. -#}
<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="judge" tests="{{ test_count() }}" failures="{{ count(Outcome::Failure) }}" errors="{{ count(Outcome::Error) }}">
{%- for suite in suites %}
  <testsuite name="{{ suite.name }}" tests="{{ suite.tests.len() }}" failures="{{ suite.count(Outcome::Failure) }}" errors="{{ suite.count(Outcome::Error) }}" skipped="{{ suite.count(Outcome::Skipped) }}" time="{{ "{:.3}"|format(suite.seconds()) }}">
    <properties><property name="sandbox" value="{{ sandbox }}"/></properties>
  {%- for test in suite.tests %}
    <testcase classname="{{ suite.name }}" name="{{ test.name }}" time="{{ "{:.3}"|format(test.seconds) }}">
    {%- match test.outcome -%}
    {%- when Outcome::Passed -%}
    {%- when Outcome::Skipped -%}
      <skipped>{{ test.message }}</skipped>
    {%- when Outcome::Failure -%}
      <failure type="{{ test.verdict }}" message="{{ test.message }}">{{ test.details }}</failure>
    {%- when Outcome::Error -%}
      <error type="{{ test.verdict }}" message="{{ test.message }}">{{ test.details }}</error>
    {%- endmatch -%}
    </testcase>
  {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>

