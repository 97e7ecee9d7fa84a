#!/bin/bash
# Tab completes commands, options and experiments in bash and zsh, whatever their names hold.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"
require_program zsh

mkdir functions 'odd;one.er' && touch oddment.txt
cp "$DWELL_SOURCE/collector/package/dwell.zsh" functions/_dwell
echo "PS1='ready '; . '$DWELL_SOURCE/collector/package/dwell.bash'" >.bashrc
echo "PS1='ready '; fpath+=(~/functions); autoload compinit; compinit -uD" >.zshrc

# completes TYPED REGEX
completes() {
	keys C-u
	keys -l "dwell $1"
	keys Tab
	see "^ready dwell $2"
}

for shell in 'bash --rcfile .bashrc' 'zsh -d'; do
	open_terminal "$shell"
	see '^ready'
	completes 'coll' 'collect'
	completes 'collect --stack' 'collect --stack-depth'
	completes 'print -callers' 'print -callers-callees'
	completes 'export pp' 'export pprof'
	completes 'export pprof --out' 'export pprof --output'
	completes 'ctl 1 dis' 'ctl 1 disable'
	completes 'view odd' 'view odd\\;one\.er *$'
done
