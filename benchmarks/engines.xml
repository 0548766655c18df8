<?xml version="1.0"?>
<!DOCTYPE benchmark PUBLIC "+//IDN sosy-lab.org//DTD BenchExec benchmark 2.3//EN" "https://www.sosy-lab.org/benchexec/benchmark-2.3.dtd">
<!-- Only wall time is limited, which works without cgroups. With them, add timelimit, memlimit and cpuCores. -->
<benchmark tool="mc_benchexec.tool" walltimelimit="30 s">
  <resultfiles>mc-output/*</resultfiles>

  <rundefinition name="auto">
    <option name="--algo">auto</option>
  </rundefinition>
  <rundefinition name="predicate">
    <option name="--algo">predicate</option>
  </rundefinition>
  <rundefinition name="impact">
    <option name="--algo">impact</option>
  </rundefinition>
  <rundefinition name="trace-abstraction">
    <option name="--algo">trace-abstraction</option>
  </rundefinition>

  <tasks name="unreach-call">
    <include>programs/*.yml</include>
    <propertyfile>properties/unreach-call.prp</propertyfile>
  </tasks>
  <tasks name="no-overflow">
    <include>programs/*.yml</include>
    <propertyfile>properties/no-overflow.prp</propertyfile>
  </tasks>
  <tasks name="valid-memsafety">
    <include>programs/*.yml</include>
    <propertyfile>properties/valid-memsafety.prp</propertyfile>
  </tasks>
  <tasks name="valid-memcleanup">
    <include>programs/*.yml</include>
    <propertyfile>properties/valid-memcleanup.prp</propertyfile>
  </tasks>

  <columns>
    <column title="engine">algo</column>
    <column title="refinements">refinements</column>
    <column title="queries">solver_queries</column>
  </columns>
</benchmark>
