#!/bin/bash
# trials.sh TEST: run a shell test. A hang fails it, and not the whole run.
#
# One stall of a virtual machine can put a measurement outside any useful margin, while a bias does
# so every time. So a test that ends in a missed measurement gets up to three trials. Any other
# failure is final.
missed=75

for trial in 1 2 3; do
	timeout -k 5 300 bash "$@"
	status=$?
	echo "took $SECONDS s"
	((status == missed)) || exit "$status"
	echo "trial $trial of 3 missed"
done
exit 1
