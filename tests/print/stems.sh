#!/bin/bash
# A C++ function is found by its bare name, and one that only mentions that name is not.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

# finds NAME FUNCTION
finds() {
	dwell print -fsingle "$1" a.er >panel
	[[ $(head -n 1 panel) == "$2" ]] || fail "$1 gives $(head -n 1 panel), not $2"
}

generate a.er <<-'END'
	user 1 _Z4workd,_ZZ4workdENKUliE_clEi,_Z5applyIZ4workdEUliE_EvT_
	user 1 _ZN3geo3sumIlLi3EEET_S1_,_ZNK3geo1VltERKS0_,_ZNK3geo1VlsEi
	user 1 _ZN3BoxIiE4openEv,_Z4makeIiE3BoxIT_Ev,_ZN12_GLOBAL__N_16hiddenEv,_Z4nameB5cxx11v
END
finds work 'work(double)'
finds 'operator()' 'work(double)::{lambda(int)#1}::operator()(int) const'
finds sum 'long geo::sum<long, 3>(long)'
finds geo::sum 'long geo::sum<long, 3>(long)'
finds 'operator<' 'geo::V::operator<(geo::V const&) const'
finds 'V::operator<<' 'geo::V::operator<<(int) const'
finds make 'Box<int> make<int>()'
finds hidden '(anonymous namespace)::hidden()'
finds name 'name[abi:cxx11]()'
for mentioned in Box geo long int; do
	expect_error "no function '$mentioned'" dwell print -fsingle "$mentioned" a.er
done

require_program c++
cat >shapes.cc <<-'END'
	namespace geo { int area(int a) { return a; } int area(long a) { return a + 1; } }
	int main() { return geo::area(0); }
END
c++ -g -o shapes shapes.cc
expect_error '1 for geo::area\(int\) in .*shapes.cc at 0x.*; 2 for geo::area\(long\)' \
	dwell src -source area shapes
dwell src -source area "$(grep -o '0x[0-9a-f]*$' error.err)" shapes >listing
expect_text listing 'namespace geo'
