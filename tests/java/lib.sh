# Sourced by the tests of Java. Compiles the package demo into the test's folder.
# shellcheck shell=bash source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
dwell collect -n -j on true >refusal 2>&1 || skip "$(cat refusal)"
JAVA_HOME=${DWELL_TEST_JDK:-$(sed -n 's/^JDK = //p' "$DWELL_BUILD/Makefile")}
export JAVA_HOME PATH=$JAVA_HOME/bin:$PATH CLASSPATH=.:$DWELL_BUILD/collector.jar
export JAVA_TOOL_OPTIONS=-XX:-UsePerfData
cp -r "$DWELL_SOURCE/tests/java/demo" .
chmod -R u+w demo
javac -J-XX:TieredStopAtLevel=1 demo/*.java

# stacks EXPERIMENT [OPTION...]
stacks() {
	dwell export folded --inlines off "${@:2}" "$1"
}
