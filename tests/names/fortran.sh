#!/bin/bash
# Fortran module procedures, main programs and alternate entry points have their source names.
# shellcheck source=tests/names/elf_lib.sh
. "$DWELL_SOURCE/tests/names/elf_lib.sh"

require_program gfortran
cat >program.f90 <<'END'
module physics
contains
  subroutine step(x)
    x = x + 1
  end subroutine
end module
subroutine first(x)
  x = x + 1
  entry second(x)
  x = x * 2
end
program demo
  use physics
  call step(x)
  call second(x)
end
END
gfortran program.f90 -o program
master=$(addresses program master.0.first_)
{
	addresses program 'MAIN__|__physics_MOD_step'
	printf '0x%x,%s\n' $(($(addresses program first_) + 4)) "$master" $(($(addresses program second_) + 4)) "$master"
} | probe program
expect_output names <<<$'MAIN 1\nfirst_ 1\nphysics::step 1\nsecond_;first_ 1'
expect_output labels -name short <<<$'MAIN\nfirst_\nsecond_\nstep'
expect_output labels -name mangled <<<$'MAIN__\n__physics_MOD_step\nfirst_\nsecond_'

# DWARF tells an external procedure from a C function.
run_cc -g -c -x c - -o other.o <<<'void in_c_(void) {}'
gfortran -g program.f90 other.o -o program
addresses program 'first_|second_|in_c_' | probe program
for form in long short; do
	expect_output labels -name $form <<<$'first\nin_c_\nsecond'
done
expect_output labels -name mangled <<<$'first_\nin_c_\nsecond_'
addresses program MAIN__ | probe program
dwell print -source first probe.er >listing
expect_text listing 'entry second'
