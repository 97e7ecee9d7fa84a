#!/bin/bash
# Filters are shown and undone, `:` takes the commands of dwell print, and a view is saved as text.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate_example test.1.er
generate odd.er <<<$'user 3 main,f("a.b"|c)\nuser 1 main,other'
open_view functions test.1.er
see 'q quit'

keys Down f
see '^ Only  under solve +u undo'
see '^.3\.500 100\.00 .* <Total>'
keys k F Down Enter
see '^ Only  under solve, and not under kernel'
see '^.0\.500 100\.00 .* <Total>'
keys u
see '^.3\.500 100\.00 .* <Total>'
keys : 'filters MSTATE == system' Enter
see '^ Only  MSTATE == system'
keys u
see '^ Only  under solve'
keys F G Up Enter 'BOGUS > 1' Enter
see 'BOGUS'
keys u
unsee Only

keys w Enter
see 'Saved as functions\.txt'
diff functions.txt <(dwell print -functions test.1.er)
keys w C-u functions.txt Enter
see 'cannot create functions\.txt: File exists'

keys : callt Tab Enter
see '\+-main'
keys q : bogus Enter
see "unknown command bogus"
keys : Up Up Enter
see '\+-main'
keys q : 'open_exp odd.er' Enter
see 'other$'
keys g Down f
see '^.0\.003 100\.00 .* <Total>'
keys : quit Enter
see 'status 0, modes kept'
